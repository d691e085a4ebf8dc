//! What brine prints about itself: versions, completions, the man page and the reference.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, Write};

use brine_shim::{SALT_VERSION, registry};
use brine_wire::{Context, Result, Signature};
use clap_complete::Shell;

use super::flags::Takes;
use super::parser::Program;
use crate::transport::SHIMS;
use crate::{runner, wrapper};

pub fn print(program: &Program, subject: &str) -> Result<()> {
    let version = format!("{} {}\n", program.name, env!("CARGO_PKG_VERSION"));
    let mut text = Vec::new();
    match subject {
        "version" => text.extend(version.bytes()),
        "versions" => {
            let ((major, minor), cpus) = (SALT_VERSION, Vec::from_iter(SHIMS.iter().map(|shim| shim.cpu)).join(", "));
            text.extend(format!("{version}follows Salt {major}.{minor}\nshims: {cpus}\n").bytes());
        }
        "man" => clap_mangen::Man::new(program.command()).render(&mut text).context(|| "cannot make the man page")?,
        "reference" => text.extend(reference(program).bytes()),
        shell => {
            let shell: Shell =
                shell.parse().ok().context(|| "--completions takes bash, zsh, fish, elvish or powershell")?;
            // Offered wherever a word may stand, since targets cannot be known here.
            let functions = Vec::from_iter(
                if program.section == "salt-run" { runner::signatures() } else { wrapper::all_signatures() }
                    .into_keys(),
            );
            let mut command = program.command().mut_arg("words", |words| words.hide(false).value_parser(functions));
            clap_complete::generate(shell, &mut command, program.name, &mut text);
        }
    }
    match io::stdout().write_all(&text) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error).context(|| "cannot print"),
        _ => Ok(()),
    }
}

fn reference(program: &Program) -> String {
    let mut page = format!(
        "# Reference\n\nMade by `{} --reference` from the flags and signatures themselves. \
         A flag, state, function or argument that is not here fails by name, or gives a warning where Salt takes any keyword.\n\n## Flags\n",
        program.name
    );
    for group in program.groups {
        let _ = write!(page, "\n### {}\n\n| Flag | Saltfile key | |\n| --- | --- | --- |\n", group.title);
        for flag in group.flags {
            let (value, key) = match flag.takes {
                _ if flag.key == "print" => (String::new(), String::new()),
                Takes::Nothing(word) => (String::new(), format!("`{}: {word}`", flag.key)),
                Takes::Text(name) | Takes::Typed(name) | Takes::Many(name) => {
                    (format!(" {name}"), format!("`{}`", flag.key))
                }
            };
            let _ =
                writeln!(page, "| `{}{}` | {key} | {} |", flag.names.join(", "), value.replace('|', "\\|"), flag.help);
        }
    }
    page + &section("States", registry::state_signatures().into_iter().collect())
        + &section("Functions", wrapper::all_signatures())
        + &section("Runners", runner::signatures())
}

fn section(title: &str, signatures: BTreeMap<String, &Signature>) -> String {
    let (mut text, mut current) = (format!("\n## {title}\n"), "");
    for (name, signature) in &signatures {
        let Some((module, _)) = name.split_once('.').filter(|(_, function)| *function == signature.name) else {
            continue;
        };
        if std::mem::replace(&mut current, module) != module {
            let _ = write!(text, "\n### {module}\n\n");
        }
        let _ =
            write!(text, "- **{name}**`{signature}` {}", Vec::from_iter(signature.text().split_whitespace()).join(" "));
        for (label, names) in
            [("Also", signature.aliases.to_vec()), ("Lacks", signature.lacks.iter().map(|(name, _)| *name).collect())]
        {
            if !names.is_empty() {
                let _ = write!(text, " {label} `{}`.", names.join("`, `"));
            }
        }
        text.push('\n');
    }
    text
}
