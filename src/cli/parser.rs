//! Reads a command line into settings and words.

use brine_data::Value;
use brine_wire::{Args, dry_run, typed_word};
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Command};

use super::flags::{Flag, Group, Takes};
use super::raw_shell;
use crate::config::Config;
use crate::matching;

pub const WORDS: &str = "words";

/// One of the executables.
pub struct Program {
    pub name: &'static str,
    /// Its section of a Saltfile.
    pub section: &'static str,
    pub about: &'static str,
    /// What follows the options.
    pub words: &'static str,
    pub groups: &'static [Group],
}

impl Program {
    pub fn command(&self) -> Command {
        let flags =
            self.groups.iter().flat_map(|group| group.flags.iter().map(|flag| flag.arg().help_heading(group.title)));
        Command::new(self.name)
            .about(self.about)
            .override_usage(format!("{} [OPTIONS] {}", self.name, self.words))
            .version(env!("CARGO_PKG_VERSION"))
            .disable_version_flag(true)
            .infer_long_args(true)
            .args_override_self(true)
            .allow_negative_numbers(true)
            .arg(Arg::new(WORDS).action(ArgAction::Append).hide(true))
            .args(flags)
    }

    /// Of two flags for one setting, the later counts. It exits after a usage error, or the help.
    pub fn parse(&self) -> (Config, Vec<String>) {
        let (words, shell_words) = raw_shell::split(self, std::env::args_os().collect());
        let matches = self.command().try_get_matches_from(words).unwrap_or_else(|error| self.explain(error).exit());
        let flags = self.groups.iter().flat_map(|group| group.flags);
        let mut given: Vec<_> =
            flags.filter_map(|flag| Some((matches.index_of(flag.id()), flag, flag.value(&matches)?))).collect();
        given.sort_by_key(|(position, ..)| *position);
        let mut config = Config::default();
        given.into_iter().for_each(|(_, flag, value)| config.set(flag.key, value, flag.id()));
        (config, matches.get_many(WORDS).into_iter().flatten().cloned().chain(shell_words).collect())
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

impl Flag {
    pub fn id(&self) -> &'static str {
        self.names.first().unwrap_or(&self.key)
    }

    fn arg(&self) -> Arg {
        let mut longs = self.names.iter().filter_map(|name| name.strip_prefix("--"));
        let short = self.names.iter().find_map(|name| name.strip_prefix('-')?.parse::<char>().ok());
        let arg =
            Arg::new(self.id()).long(longs.next().unwrap_or(self.key)).aliases(longs).short(short).help(self.help);
        match self.takes {
            Takes::Nothing(_) => arg.action(ArgAction::SetTrue),
            Takes::Text(name) | Takes::Typed(name) => arg.value_name(name).allow_hyphen_values(true),
            Takes::Many(name) => arg.value_name(name).action(ArgAction::Append),
        }
    }

    fn value(&self, matches: &ArgMatches) -> Option<Value> {
        let text = || matches.get_one::<String>(self.id());
        match self.takes {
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
    let kept = config.raw("no_parse").map(matching::names).unwrap_or_default();
    let pairs =
        words.iter().filter_map(|word| word.split_once('=')).filter(|(key, _)| kept.iter().any(|name| name == key));
    args.keywords.extend(pairs.map(|(key, text)| (key.into(), text.into())));
    args
}
