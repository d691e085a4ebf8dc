//! The command line of `salt-call`.

use brine_data::Dict;
use brine_wire::{Args, CallError, Result, typed_word};

pub const HELP: &str = "\
Usage: salt-call [options] <function> [arguments]

Calls a function through the brine run that started this command.

  -g, --grains            Print the grains
  --out, --output FORMAT  nested, highstate, json, yaml, txt, raw, pprint, newline_values_only or quiet
  --out-indent N          The indent of json, yaml and pprint; negative for one line
  --state-output MODE     full, terse, mixed or changes
  --state-verbose BOOL    False leaves out the states that had nothing to do
  --force-color           Colour the output
  --retcode-passthrough   Exit with the function's retcode
  --version               Print the version of Salt that brine follows
  --local, --no-color, -l LEVEL   Have no effect
";
const LOG_LEVELS: [&str; 10] =
    ["all", "garbage", "trace", "debug", "profile", "info", "warning", "error", "critical", "quiet"];

pub enum Wish {
    Call(String, Args, Options),
    Help,
    Version,
}

#[derive(Default)]
pub struct Options {
    /// By the names of Salt's settings.
    pub output: Dict,
    pub passes_retcode: bool,
}

impl Options {
    pub fn chooses_format(&self) -> bool {
        !self.output.is_empty()
    }
}

/// Options may stand anywhere before `--`.
pub fn parse(words: &[String]) -> Result<Wish> {
    let mut options = Options::default();
    let mut wants_grains = false;
    let mut plain = Vec::new();
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        if word == "-" || !word.starts_with('-') {
            plain.push(word);
            continue;
        }
        let (flag, mut attached) = split_option(word);
        let mut value = || attached.take().or_else(|| words.next()).ok_or_else(|| usage(flag, "needs a value"));
        let mut set = |setting: &str, value: &str| drop(options.output.insert(setting, typed_word(value)));
        match flag {
            "--" => plain.extend(words.by_ref()),
            "-h" | "--help" => return Ok(Wish::Help),
            "--version" => return Ok(Wish::Version),
            "-g" | "--grains" => wants_grains = true,
            "--retcode-passthrough" => options.passes_retcode = true,
            "--out" | "--output" => set("output", value()?),
            "--out-indent" | "--output-indent" => set("output_indent", value()?),
            "--state-output" | "--state_output" => set("state_output", value()?),
            "--state-verbose" | "--state_verbose" => set("state_verbose", value()?),
            "--force-color" | "--force-colour" => set("force_color", "true"),
            "--local" | "--no-color" | "--no-colour" => {}
            "--log-file" => drop(value()?),
            "-l" | "--log-level" | "--log-file-level" => {
                if !LOG_LEVELS.contains(&value()?) {
                    return Err(usage(flag, &format!("must be one of {}", LOG_LEVELS.join(", "))));
                }
            }
            _ => return Err(usage(flag, "is not one that brine has; --help lists those")),
        }
        if attached.is_some() {
            return Err(usage(flag, "takes no value"));
        }
    }

    match (plain.split_first(), wants_grains) {
        (Some((function, args)), false) => Ok(Wish::Call(function.to_string(), Args::from_words(args), options)),
        (None, true) => Ok(Wish::Call("grains.items".into(), Args::default(), options)),
        (Some(_), true) => Err(usage("--grains", "takes no function")),
        (None, false) => Err(CallError::bad_argument("give a function, as in: salt-call test.ping")),
    }
}

/// `--out=json` and `-lquiet` hold their values.
fn split_option(word: &str) -> (&str, Option<&str>) {
    let parts = if word.starts_with("--") {
        word.split_once('=')
    } else {
        word.split_at_checked("-l".len()).filter(|(_, rest)| !rest.is_empty())
    };
    parts.map_or((word, None), |(flag, value)| (flag, Some(value)))
}

fn usage(flag: &str, problem: &str) -> CallError {
    CallError::bad_argument(format_args!("the option {flag} {problem}"))
}
