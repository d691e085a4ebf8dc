//! Settings that take one line each: a key, a separator and a value.

use brine_data::{Dict, Value, dict};
use brine_macros::Params;
use brine_wire::{Result, fail};

use super::terminated;
use crate::text;

#[derive(Params)]
pub struct KeyValues {
    key: Option<String>,
    value: Option<Value>,
    key_values: Option<Dict>,
    #[default("=")]
    separator: String,
    #[default(false)]
    pub append_if_not_found: bool,
    #[default(false)]
    prepend_if_not_found: bool,
    #[default(1)]
    count: i64,
    uncomment: Option<String>,
    #[default(false)]
    key_ignore_case: bool,
    #[default(false)]
    value_ignore_case: bool,
    #[default(false)]
    prune: bool,
}

#[derive(Default)]
pub struct Edited {
    pub text: String,
    /// In Salt's own format for this state.
    pub diff: Vec<String>,
    pub changed: usize,
    pub deleted: usize,
}

struct Setting {
    key: String,
    value: Value,
    /// How many more lines may set it; negative for any number.
    allowance: i64,
}

fn folded(text: &str, ignore_case: bool) -> String {
    if ignore_case { text.to_lowercase() } else { text.into() }
}

impl KeyValues {
    fn settings(&self) -> Result<Vec<Setting>> {
        let wanted = match (&self.key, &self.value, &self.key_values) {
            (Some(key), Some(value), None) => dict! { key => value },
            (Some(_), Some(_), Some(_)) => fail!("file.keyvalue can not combine key_values with key and value"),
            (.., Some(all)) if !all.is_empty() => all.clone(),
            _ => fail!("file.keyvalue needs key and value, or key_values"),
        };
        Ok(wanted
            .into_iter()
            .map(|(key, value)| Setting { key: key.to_string(), value, allowance: self.count })
            .collect())
    }

    pub fn apply(&self, old: &str) -> Result<Edited> {
        let (mut settings, mut edited, mut pruned) = (self.settings()?, Edited::default(), Vec::new());
        let fold = |key: &str| folded(key, self.key_ignore_case);
        for line in text::lines(old) {
            let is_margin = |c: char| self.uncomment.as_ref().map_or(c.is_whitespace(), |marks| marks.contains(c));
            let bare = line.trim_start_matches(is_margin);
            if self.prune && !settings.iter().any(|setting| fold(bare).starts_with(&fold(&setting.key))) {
                pruned.push(line);
                continue;
            }
            let found = bare.split_once(&self.separator).and_then(|(key, value)| {
                Some((key, value, settings.iter_mut().find(|setting| fold(&setting.key) == fold(key))?))
            });
            let Some((key, value, setting)) = found else {
                edited.text.push_str(line);
                continue;
            };
            let plain = |value: &str| folded(value.trim(), self.value_ignore_case);
            let must_change = match bare.len() < line.len() {
                true => setting.allowance > 0,
                false => setting.allowance == 0 || plain(value) != plain(&setting.value.to_string()),
            };
            if must_change {
                edited.changed += 1;
                edited.diff.push(format!("- {line}"));
                if setting.allowance != 0 {
                    let new = self.line(key, &setting.value, old);
                    edited.diff.push(addition(&new, &setting.value));
                    edited.text.push_str(&new);
                }
            } else {
                edited.text.push_str(line);
            }
            setting.allowance -= i64::from(setting.allowance > 0);
        }
        self.add_missing(&settings, old, &mut edited);
        edited.deleted = pruned.len();
        pruned.iter().for_each(|line| edited.diff.insert(edited.diff.len().min(1), format!("- {line}")));
        Ok(edited)
    }

    fn line(&self, key: &str, value: &Value, like: &str) -> String {
        format!("{key}{}{value}{}", self.separator, text::ending(like))
    }

    fn add_missing(&self, settings: &[Setting], old: &str, edited: &mut Edited) {
        let missing = settings.iter().filter(|setting| setting.allowance > 0);
        let mut lines: Vec<_> = missing.map(|setting| self.line(&setting.key, &setting.value, old)).collect();
        if lines.is_empty() || !(self.append_if_not_found || self.prepend_if_not_found) {
            return;
        }
        edited.changed += lines.len();
        let added = |lines: &[String]| lines.iter().map(|line| format!("+ {line}")).collect::<Vec<_>>();
        if self.append_if_not_found {
            edited.text = terminated(&edited.text) + &lines.concat();
            edited.diff.extend([vec!["- <EOF>\n".into()], added(&lines), vec!["+ <EOF>\n".into()]].concat());
        } else {
            lines.reverse();
            edited.text.insert_str(0, &lines.concat());
            edited.diff.splice(..0, [vec!["  <SOF>\n".into()], added(&lines)].concat());
        }
    }
}

fn addition(line: &str, value: &Value) -> String {
    let kind = match value {
        Value::Bool(_) => "bool",
        Value::Int(_) => "int",
        Value::Float(_) => "float",
        Value::List(_) => "list",
        Value::Dict(_) => "dict",
        Value::None => "NoneType",
        Value::Str(_) | Value::Bytes(_) => return format!("+ {line}"),
    };
    format!("+ {} (from {kind} type)\n", line.trim_end())
}
