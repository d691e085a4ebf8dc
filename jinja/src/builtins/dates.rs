//! `strftime` and `date_format`, in the controller's time zone.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime::{BrokenDownTime, Config, PosixCustom};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use crate::fault::{Result, fault};
use crate::python::Table;
use crate::python::numbers::parse_float;
use crate::runtime::Call;

const LAYOUTS: [&str; 11] = [
    "%Y-%m-%d",
    "%m/%d/%Y",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%d-%m-%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d %Y",
    "%B %d %Y",
    "%b %d, %Y",
    "%B %d, %Y",
];

pub const FILTERS: Table = &[("strftime", strftime), ("date_format", strftime)];

fn strftime(mut call: Call<'_, '_, '_>) -> Result {
    let [date, format] = call.bind(["date", "format?"])?;
    let moment = match date.as_str() {
        Some(text) => {
            let text = text.trim().to_lowercase();
            match absolute(&text) {
                None => relative(&text, call.now()?),
                moment => moment,
            }
        }
        None if date.is_none() => Some(call.now()?),
        None => from_epoch(date.float()?),
    };
    let moment = moment.ok_or_else(|| {
        fault("brine reads seconds since 1970, dates such as 2024-02-29 13:00, and now, today or '3 days ago'")
    })?;
    let config = Config::new().custom(PosixCustom::new()).lenient(true);
    let format = python_directives(format.or("%Y-%m-%d").str()?, moment)?;
    Ok(BrokenDownTime::from(moment).to_string_with_config(&config, &format).map_err(fault)?.into())
}

/// Fills in what differs in Python, whose times have no zone here.
fn python_directives(format: &str, moment: DateTime) -> Result<String> {
    let seconds = moment.to_zoned(TimeZone::system()).map_err(fault)?.timestamp().as_second().to_string();
    let fill = |part: &str| part.replace("%f", "%6f").replace("%s", &seconds).replace("%z", "").replace("%Z", "");
    Ok(format.split("%%").map(fill).collect::<Vec<_>>().join("%%"))
}

fn from_epoch(seconds: f64) -> Option<DateTime> {
    if !seconds.is_finite() {
        return None;
    }
    let stamp = Timestamp::from_microsecond((seconds * 1e6).round() as i64).ok()?;
    Some(TimeZone::system().to_datetime(stamp))
}

fn absolute(text: &str) -> Option<DateTime> {
    written_date(text).or_else(|| from_epoch(parse_float(text.trim_start_matches('@'))?))
}

/// As in Salt, an offset from UTC is left out of account.
fn written_date(text: &str) -> Option<DateTime> {
    let as_iso = text.trim_end_matches('z').parse().ok();
    as_iso.or_else(|| LAYOUTS.iter().find_map(|layout| in_layout(text, layout)))
}

/// A date with a year of four digits, and then perhaps a time.
fn in_layout(text: &str, layout: &str) -> Option<DateTime> {
    let (fields, length) = BrokenDownTime::parse_prefix(layout, text).ok()?;
    let date = fields.to_date().ok().filter(|date| date.year() >= 1000)?;
    let time = text.get(length..)?.trim();
    Some(date.to_datetime(if time.is_empty() { Time::midnight() } else { time.parse().ok()? }))
}

/// `tomorrow`, `now + 3 days`, `1 week ago`, `next month`.
fn relative(text: &str, now: DateTime) -> Option<DateTime> {
    if text.is_empty() {
        return None;
    }
    let midnight = |date: Date| date.to_datetime(Time::midnight());
    let (word, rest) = text.split_at(text.find([' ', '+', '-']).unwrap_or(text.len()));
    let (start, shift) = match word {
        "now" => (now, rest.to_owned()),
        "today" | "midnight" => (midnight(now.date()), rest.to_owned()),
        "tomorrow" => (midnight(now.date().tomorrow().ok()?), rest.to_owned()),
        "yesterday" => (midnight(now.date().yesterday().ok()?), rest.to_owned()),
        "next" => (now, format!("1{rest}")),
        "last" => (now, format!("-1{rest}")),
        _ => (now, text.to_owned()),
    };
    let shift = shift.trim().replace("+ ", "+").replace("- ", "-");
    if shift.is_empty() { Some(start) } else { start.checked_add(shift.parse::<Span>().ok()?).ok() }
}
