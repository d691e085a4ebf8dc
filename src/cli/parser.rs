//! Reads a command line into settings and words.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::sync::Arc;

use brine_data::Value;
use brine_wire::{Args, Result, Signature, dry_run, typed_word};
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Command};

use super::raw_shell;
use crate::config::schema::{Flag, Group, Setting, Takes};
use crate::config::settings::{ARGS_STDIN, GROUPS};
use crate::config::{Config, Origin, Written};
use crate::fleet::Fleet;

pub const WORDS: &str = "words";

/// The flags that came after the first release, for one program or both, and that share their start with an older one.
const NEWER: [&str; 12] = [
    "--live",
    "--mask-secrets",
    "--no-history",
    "--profile",
    "--confirm",
    "--detailed-exitcode",
    "--facts-dir",
    "--no-journal",
    "--reconnect-timeout",
    "--run-timeout",
    "--save-plan",
    "--undo-on-failure",
];

/// What the executable is under one of its names.
pub struct Program {
    pub name: &'static str,
    pub about: &'static str,
    /// What follows the options.
    pub words: &'static str,
    pub examples: &'static str,
    /// Its exit statuses, for the help.
    pub statuses: &'static str,
    /// The one for bad usage or settings.
    pub not_started: u8,
    /// The settings whose flags it takes.
    pub groups: &'static [Group],
    /// The keys of single settings of other groups, whose flags it takes too.
    pub further: &'static [&'static str],
    /// What it can call, for completions.
    pub functions: fn() -> BTreeMap<String, &'static Signature>,
    /// Reads its settings, under those of its flags.
    pub load: fn(Written) -> Result<Config>,
    /// Does its work with the words of its command line, and gives the exit status. Its errors are those that stop it
    /// before any host is changed.
    pub work: fn(&Arc<Fleet>, &[String]) -> Result<u8>,
}

/// A flag, with the setting that it makes.
pub struct Declared {
    pub heading: &'static str,
    pub setting: &'static Setting,
    pub flag: &'static Flag,
}

impl Program {
    pub fn flags(&self) -> Vec<Declared> {
        let mut flags = Vec::new();
        let own = self.groups.iter().map(|group| (group, true));
        for (group, is_own) in own.chain(GROUPS.iter().map(|group| (group, false))) {
            for setting in group.settings.iter().filter(|setting| is_own || self.further.contains(&setting.key)) {
                flags.extend(setting.flags.iter().map(|flag| Declared { heading: group.title, setting, flag }));
            }
        }
        flags
    }

    pub fn command(&self) -> Command {
        Command::new(self.name)
            .about(self.about)
            .override_usage(format!("{} [OPTIONS] {}", self.name, self.words))
            .after_help(format!("{}\n\n{}", self.examples, self.statuses))
            .version(env!("CARGO_PKG_VERSION"))
            .disable_version_flag(true)
            .infer_long_args(true)
            .args_override_self(true)
            .allow_negative_numbers(true)
            .arg(Arg::new(WORDS).action(ArgAction::Append).hide(true))
            .args(self.flags().iter().map(Declared::arg))
    }

    /// It exits after a usage error, or the help.
    pub fn parse(&self) -> (Written, Vec<String>) {
        let (mut words, shell_words) = raw_shell::split(self, std::env::args_os().collect());
        let mut matches = self.matches(words.clone()).unwrap_or_else(|error| self.exit(error));
        if matches!(matches.try_get_one(ARGS_STDIN), Ok(Some(true))) {
            let text = io::read_to_string(io::stdin()).unwrap_or_else(|error| self.exit(error.into()));
            words.extend(text.lines().map(OsString::from));
            matches = self.matches(words).unwrap_or_else(|error| self.exit(error));
        }

        // Of two flags for one setting, the later counts.
        let mut flags = self.flags();
        flags.sort_by_cached_key(|declared| matches.index_of(declared.id()));
        let mut written = Written::default();
        for declared in flags {
            if let Some(value) = declared.value(&matches) {
                written.set(declared.setting.key, value, Origin::Flag(declared.id()));
            }
        }
        (written, matches.get_many(WORDS).into_iter().flatten().cloned().chain(shell_words).collect())
    }

    fn exit(&self, error: clap::Error) -> ! {
        let error = self.explain(error);
        error.print().ok();
        std::process::exit(if error.use_stderr() { self.not_started.into() } else { 0 })
    }

    /// An abbreviation that a newer flag has made ambiguous keeps its meaning.
    fn matches(&self, mut words: Vec<OsString>) -> Result<ArgMatches, clap::Error> {
        loop {
            let error = match self.command().try_get_matches_from(&words) {
                Err(error) if error.kind() == ErrorKind::UnknownArgument => error,
                other => return other,
            };
            let short = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
            let names = self.flags().into_iter().flat_map(|declared| declared.flag.names.iter().copied());
            let older = names.filter(|name| short.len() > 2 && name.starts_with(&short) && !NEWER.contains(name));
            let [name] = Vec::from_iter(older)[..] else { return Err(error) };
            let is_it = |word: &&mut OsString| word.to_string_lossy().split('=').next() == Some(&short);
            match words.iter_mut().find(is_it).filter(|_| name != short) {
                Some(word) => *word = word.to_string_lossy().replacen(&short, name, 1).into(),
                None => return Err(error),
            }
        }
    }

    /// Points from other tools' flags for a dry run to brine's way of asking for one.
    fn explain(&self, error: clap::Error) -> clap::Error {
        let flag = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
        if error.kind() != ErrorKind::UnknownArgument || !(dry_run::is_word_for_it(&flag) || flag == "-n") {
            return error;
        }
        let advice = "for a dry run, add test=True to a state function, as in: state.apply test=True";
        self.command().error(error.kind(), format!("there is no flag {flag}; {advice}"))
    }
}

impl Declared {
    fn id(&self) -> &'static str {
        self.flag.names.first().unwrap_or(&self.setting.key)
    }

    pub fn help(&self) -> String {
        self.flag.help.map_or_else(|| self.setting.help(), String::from)
    }

    fn arg(&self) -> Arg {
        let names = self.flag.names;
        let mut longs = names.iter().filter_map(|name| name.strip_prefix("--"));
        let short = names.iter().find_map(|name| name.strip_prefix('-')?.parse::<char>().ok());
        let arg = Arg::new(self.id())
            .long(longs.next().unwrap_or(self.setting.key))
            .aliases(longs)
            .short(short)
            .help(self.help())
            .help_heading(self.heading);
        match self.flag.takes {
            Takes::Nothing(_) => arg.action(ArgAction::SetTrue),
            Takes::Text(name) | Takes::Typed(name) => arg.value_name(name).allow_hyphen_values(true),
            Takes::Many(name) => arg.value_name(name).action(ArgAction::Append),
        }
    }

    /// `None` where the flag was not given.
    fn value(&self, matches: &ArgMatches) -> Option<Value> {
        let text = || matches.get_one::<String>(self.id());
        match self.flag.takes {
            Takes::Nothing(word) => matches.get_flag(self.id()).then(|| typed_word(word)),
            Takes::Text(_) => text().map(Value::from),
            Takes::Typed(_) => text().map(|word| typed_word(word)),
            Takes::Many(_) => matches.get_many::<String>(self.id()).map(Value::from_iter),
        }
    }
}

/// A function's arguments, typed by Salt's rules except where `--no-parse` names them.
pub fn arguments(words: &[String], config: &Config) -> Args {
    let mut args = Args::from_words(words);
    for (key, text) in words.iter().filter_map(|word| word.split_once('=')) {
        if config.project.no_parse.0.iter().any(|name| name == key) {
            args.keywords.insert(key, text);
        }
    }
    args
}

/// For a first parameter that is a name. A tag such as `1.10`, or a hash of digits, is no number.
pub fn keep_first_as_text(parameter: &str, words: &[String], args: &mut Args) {
    if let Some(text) = words.iter().find_map(|word| word.strip_prefix(parameter)?.strip_prefix('=')) {
        args.keywords.insert(parameter, text);
    } else if let Some(word) = words.iter().find(|word| Args::from_words([word]).keywords.is_empty())
        && let Some(first) = args.positional.first_mut()
    {
        *first = word.into();
    }
}
