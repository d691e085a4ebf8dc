//! A function's signature is its schema: argument checks, `sys.doc` and the reference page all come from it.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use brine_data::{Dict, Value, dict, suggest};
use parking_lot::Mutex;

use crate::{Args, CallError, Result, dry_run};

/// Those of the keywords that any state takes which are likely to be misspelt.
pub const STATE_KEYWORDS: [&str; 19] = [
    "names",
    "require",
    "require_in",
    "watch",
    "watch_in",
    "onchanges",
    "onchanges_in",
    "onfail",
    "prereq",
    "listen",
    "listen_in",
    "unless",
    "onlyif",
    "creates",
    "check_cmd",
    "failhard",
    "no_log",
    "retry",
    "runas",
];

pub struct Signature {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub doc: &'static str,
    pub describe: fn(&mut Vec<Param>),
    /// Salt's arguments that brine lacks, each with whether its default is truthy. Any other setting fails.
    pub lacks: &'static [(&'static str, bool)],
    /// Salt's arguments that mean nothing here, such as those for Windows or for the minion's log.
    pub ignores: &'static [&'static str],
    /// Salt takes `**kwargs` here, so an unknown argument gives a warning instead of an error.
    pub loose: bool,
    /// Its `**kwargs` are only data, or go to another call that checks them. So `test` may be among them.
    pub relays: bool,
}

pub struct Param {
    pub name: &'static str,
    pub kind: ParamKind,
    /// `None` where the argument is required.
    pub default: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ParamKind {
    /// One argument, with a name.
    Single,
    Varargs,
    Kwargs,
}

impl Signature {
    pub fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.aliases.contains(&name)
    }

    /// Worked out once, since each state asks several times.
    pub fn params(&self) -> &'static [Param] {
        static BY_DESCRIBER: Mutex<BTreeMap<usize, &[Param]>> = Mutex::new(BTreeMap::new());
        BY_DESCRIBER.lock().entry(self.describe as usize).or_insert_with(|| self.described().leak())
    }

    fn described(&self) -> Vec<Param> {
        let mut params = Vec::new();
        (self.describe)(&mut params);
        // A function may take by position what its shared parameters also name.
        let mut seen = std::collections::HashSet::new();
        params.retain(|param| seen.insert((param.name, param.kind == ParamKind::Single)));
        params
    }

    /// Only the controller shows it, so the executable that goes to the hosts is built without.
    pub const fn doc_if_kept(doc: &'static str) -> &'static str {
        if option_env!("BRINE_FOR_HOSTS").is_some() { "" } else { doc }
    }

    /// The documentation, without the space that starts each line of a doc comment.
    pub fn text(&self) -> String {
        Vec::from_iter(self.doc.lines().map(|line| line.strip_prefix(' ').unwrap_or(line))).join("\n")
    }

    /// What `sys.argspec` returns.
    pub fn argspec(&self) -> Dict {
        let params = self.params();
        let has = |kind| params.iter().any(|param| param.kind == kind);
        let defaults: Value = singles(params).filter_map(|param| param.default.as_ref()).collect();
        // Salt gives None, and not False or an empty list, for what a function lacks.
        dict! {
            "args" => names(params).collect::<Value>(),
            "defaults" => defaults.is_truthy().then_some(defaults),
            "varargs" => has(ParamKind::Varargs).then_some(true),
            "kwargs" => (has(ParamKind::Kwargs) || self.loose).then_some(true),
        }
    }

    pub fn declares(&self, name: &str) -> bool {
        names(self.params()).any(|declared| declared == name)
    }

    /// Whether it has any use for an argument of this name.
    pub fn knows(&self, name: &str) -> bool {
        self.relays || self.declares(name) || self.ignores.contains(&name) || self.is_lacking(name)
    }

    pub fn is_lacking(&self, name: &str) -> bool {
        self.lacks.iter().any(|(lacking, _)| *lacking == name)
    }

    /// The warning for a keyword that it takes and does not use.
    pub fn no_effect(&self, key: &str, value: &Value, also_taken: &[&'static str]) -> String {
        let hint = suggest::hint(key, names(self.params()).chain(self.ignores.iter().chain(also_taken).copied()));
        // Within braces, what follows a comma in an unquoted secret becomes a key with no value.
        if hint.is_empty() && value.is_none() {
            return "an unknown argument with no value has no effect; put a value with a comma in quotes".into();
        }
        format!("the argument '{key}' is unknown and has no effect{hint}")
    }

    /// Checks the names of the keywords, and returns a warning for each that will have no effect.
    pub fn check(&self, args: &Args) -> Result<Vec<String>> {
        self.check_beside(args, &[])
    }

    /// The same, where the caller takes further keywords that may have been meant.
    pub fn check_beside(&self, args: &Args, also_taken: &[&'static str]) -> Result<Vec<String>> {
        if args.keywords.is_empty() {
            return Ok(Vec::new());
        }
        let params = self.params();
        let takes_any = params.iter().any(|param| param.kind == ParamKind::Kwargs);
        // With a template, further keywords are its variables, whatever their names.
        if !(takes_any && args.keywords.flag("template")) {
            dry_run::refuse_unheeded_test(args, &|name| self.knows(name))?;
        }

        let mut warnings = Vec::new();
        for (key, value) in &args.keywords {
            let key = key.to_string();
            if let Some((_, default)) = self.lacks.iter().find(|(name, _)| *name == key) {
                if value.is_truthy() != *default && !value.is_none() {
                    return Err(CallError::unsupported(format_args!("brine does not support the argument '{key}'")));
                }
                continue;
            }
            if takes_any || names(params).any(|name| name == key) || self.ignores.contains(&key.as_str()) {
                continue;
            }
            if !self.loose {
                let hint = suggest::hint(&key, names(params).chain(also_taken.iter().copied()));
                return Err(CallError::bad_argument(format_args!("there is no argument '{key}'{hint}")));
            }
            warnings.push(self.no_effect(&key, value, also_taken));
        }
        Ok(warnings)
    }
}

fn singles(params: &[Param]) -> impl Iterator<Item = &Param> {
    params.iter().filter(|param| param.kind == ParamKind::Single)
}

fn names(params: &[Param]) -> impl Iterator<Item = &'static str> {
    singles(params).map(|param| param.name)
}

impl Display for Signature {
    /// The parameter list in Python's notation: `(name, mode=None, *args)`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |param: &Param| match (param.kind, &param.default) {
            (ParamKind::Varargs, _) => format!("*{}", param.name),
            (ParamKind::Kwargs, _) => format!("**{}", param.name),
            (ParamKind::Single, Some(default)) => format!("{}={default:?}", param.name),
            (ParamKind::Single, None) => param.name.into(),
        };
        write!(f, "({})", self.params().iter().map(spell).collect::<Vec<_>>().join(", "))
    }
}
