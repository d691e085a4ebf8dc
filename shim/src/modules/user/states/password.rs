//! The part of `user.present` that lives in `/etc/shadow`.

use brine_data::Dict;
use brine_macros::Params;
use brine_wire::Result;

use super::REDACTED;
use crate::Host;
use crate::host::logins::crypt;
use crate::host::logins::shadow::{self, Ageing};
use crate::host::values;

#[derive(Params)]
pub struct Password {
    password: Option<String>,
    #[default(false)]
    hash_password: bool,
    #[default(true)]
    enforce_password: bool,
    #[default(false)]
    empty_password: bool,
    password_lock: Option<bool>,
    date: Option<i64>,
    mindays: Option<i64>,
    maxdays: Option<i64>,
    inactdays: Option<i64>,
    warndays: Option<i64>,
    expire: Option<i64>,
}

pub enum Edit {
    Hash(String),
    Empty,
    Lock(bool),
    Days(Ageing, i64),
}

impl Edit {
    pub fn apply(&self, host: &Host, name: &str) -> Result<()> {
        match self {
            Self::Hash(hash) => host.set_password_hash(name, hash),
            Self::Empty => host.account_tool("passwd", &["--delete"], name),
            Self::Lock(locked) => host.set_password_lock(name, *locked),
            Self::Days(field, days) => host.set_ageing(name, *field, &days.to_string()),
        }
    }

    pub fn shown(&self) -> String {
        match self {
            Self::Hash(_) => format!("passwd: {REDACTED}"),
            Self::Empty => "empty_password: True".into(),
            Self::Lock(locked) => format!("password_lock: {}", brine_data::Value::from(*locked)),
            Self::Days(field, days) => format!("{}: {days}", field.argument),
        }
    }
}

impl Password {
    /// With `password` as the hash to store, if there is one.
    pub fn hashed(mut self, name: &str) -> Result<Self> {
        let given = if self.empty_password { None } else { values::given(self.password) };
        self.password = match given {
            // The stored hash lends its salt, so that the same password is no change.
            Some(clear) if self.hash_password => Some(crypt::hash_like(&clear, &shadow::find(name)?.hash)?),
            hash => hash,
        };
        if let Some(hash) = &self.password {
            shadow::check_hash(hash)?;
        }
        Ok(self)
    }

    /// The ageing fields that the state sets.
    fn ageing(&self) -> impl Iterator<Item = (Ageing, i64)> {
        let fields = [
            (shadow::DATE, self.date),
            (shadow::MIN, self.mindays),
            (shadow::MAX, self.maxdays),
            (shadow::INACTIVE, self.inactdays),
            (shadow::WARN, self.warndays),
            (shadow::EXPIRE, self.expire.filter(|day| *day != 0)),
        ];
        fields.into_iter().filter_map(|(field, days)| Some((field, days?)))
    }

    /// Only root can read the file, so it is left alone where nothing in it is managed.
    pub fn is_managed(&self) -> bool {
        self.password.is_some() || self.empty_password || self.password_lock.is_some() || self.ageing().next().is_some()
    }

    pub fn edits(&self, name: &str) -> Result<Vec<Edit>> {
        if !self.is_managed() {
            return Ok(Vec::new());
        }
        let entry = shadow::find(name)?;
        let mut edits = Vec::new();

        let hash_edit = self.hash_edit(&entry.hash);
        let resulting_hash = match &hash_edit {
            Some(Edit::Hash(hash)) => hash.clone(),
            Some(_) => String::new(),
            None => entry.hash.clone(),
        };
        edits.extend(hash_edit);

        if let Some(locked) = self.password_lock
            && locked != resulting_hash.starts_with('!')
        {
            // Unlocking an account that has no password would open it to anyone.
            let has_password = !resulting_hash.trim_start_matches('!').is_empty();
            if locked || has_password {
                edits.push(Edit::Lock(locked));
            }
        }

        for (field, days) in self.ageing() {
            // A new hash also resets the date of the last change.
            let is_reset = field.argument == shadow::DATE.argument && resulting_hash != entry.hash;
            if entry.days(field) != days || is_reset {
                edits.push(Edit::Days(field, days));
            }
        }
        Ok(edits)
    }

    /// `Hash` or `Empty`, if the stored hash must change. A `!` before a hash locks it, and one alone is no password.
    fn hash_edit(&self, stored: &str) -> Option<Edit> {
        let is_unset = !stored.is_empty() && stored.chars().all(|c| c == '!');
        if let Some(hash) = &self.password {
            let is_stored = stored == hash || (self.password_lock.is_some() && stored.strip_prefix('!') == Some(hash));
            let is_due = !is_stored && (self.enforce_password || is_unset);
            return if is_due { Some(Edit::Hash(hash.clone())) } else { None };
        }
        let is_locked_empty = self.password_lock == Some(true) && is_unset;
        (self.empty_password && !stored.is_empty() && !is_locked_empty).then_some(Edit::Empty)
    }

    /// The tools of shadow 4.20 clear that field whenever they write the entry.
    pub fn restore_mindays(&self, host: &Host, name: &str) -> Result<()> {
        match self.mindays {
            Some(days) if shadow::find(name)?.days(shadow::MIN) != days => {
                Edit::Days(shadow::MIN, days).apply(host, name)
            }
            _ => Ok(()),
        }
    }

    /// What Salt adds to the `changes` of a user that it has just made.
    pub fn of_new_user(&self) -> Dict {
        let shown = self.ageing().filter(|(field, days)| *days != 0 || field.argument == shadow::DATE.argument);
        let mut changes: Dict = shown.map(|(field, days)| (field.argument, days)).collect();
        if self.password.is_some() || self.empty_password {
            changes.insert("password", if self.empty_password { "" } else { REDACTED });
        }
        changes
    }
}
