//! Times, which are all in UTC and to the second.

use brine_data::Value;
use brine_wire::{Context, Result};
use jiff::civil::DateTime;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use super::der::{self, Der};

const DIGITS: &str = "%Y%m%d%H%M%SZ";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(DateTime);

impl Time {
    pub fn in_days(days: f64) -> Result<Self> {
        const SECONDS_PER_DAY: f64 = 86_400.0;
        let now = Offset::UTC.to_datetime(Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default());
        let then = now.checked_add(SignedDuration::from_secs((days * SECONDS_PER_DAY) as i64)).ok();
        then.filter(|then| then.year() >= 1950).map(Self).context(|| format!("{days} days from now is out of range"))
    }

    pub fn now() -> Result<Self> {
        Self::in_days(0.0)
    }

    /// `name` is the argument's.
    pub fn given(name: &str, value: &Value) -> Result<Self> {
        let text = value.to_string();
        let parts = Vec::from_iter(text.trim().split(['-', ' ', ':']));
        Self::from_parts(&parts)
            .context(|| format!("{name} must be a time such as '2030-01-31 23:59:00', not '{text}'"))
    }

    fn from_parts(parts: &[&str]) -> Option<Self> {
        let (year, rest) = parts.split_first()?;
        let rest: Vec<i8> = rest.iter().map(|part| part.parse().ok()).collect::<Option<_>>()?;
        let &[month, day, hour, minute, second] = rest.as_slice() else { return None };
        DateTime::new(year.parse().ok()?, month, day, hour, minute, second, 0).ok().map(Self)
    }

    pub fn read(value: Der) -> Option<Self> {
        let text = value.text();
        let century = match value.tag {
            der::LONG_TIME => "",
            der::SHORT_TIME if text.as_str() < "50" => "20",
            der::SHORT_TIME => "19",
            _ => return None,
        };
        let text = format!("{century}{text}");
        let parts = [0..4, 4..6, 6..8, 8..10, 10..12, 12..14].map(|digits| text.get(digits).unwrap_or_default());
        Self::from_parts(&parts)
    }

    /// RFC 5280 has two digits for the years until 2049.
    pub fn encode(self) -> Vec<u8> {
        if (1950..2050).contains(&self.0.year()) {
            return der::wrap(der::SHORT_TIME, &self.format(DIGITS).as_bytes()[2..]);
        }
        self.encode_long()
    }

    pub fn encode_long(self) -> Vec<u8> {
        der::wrap(der::LONG_TIME, self.format(DIGITS).as_bytes())
    }

    pub fn shown(self) -> String {
        self.format("%Y-%m-%d %H:%M:%S")
    }

    fn format(self, pattern: &str) -> String {
        self.0.strftime(pattern).to_string()
    }
}
