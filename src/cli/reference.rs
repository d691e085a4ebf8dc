//! The reference page, from the declarations of the settings and from the signatures.

use std::collections::BTreeMap;

use brine_wire::Signature;

use super::manual::About;
use super::parser::{Declared, Program};
use crate::config::schema::Takes;
use crate::config::{REFUSED, WARNED, settings};
use crate::scope::registry;

pub fn page(program: &Program) -> String {
    let states = brine_shim::registry::state_signatures().into_iter().collect();
    let only_reads = |name: &str| registry::traits(name).only_reads();
    [
        introduction(program),
        flags(program),
        other_settings(),
        of_brine_call(),
        lacking_settings(),
        section("States", &states, |_| false),
        section("Functions", &registry::all_signatures(), only_reads),
        section("Runners", &registry::runner_signatures(), |_| false),
    ]
    .concat()
}

fn introduction(program: &Program) -> String {
    format!(
        "# Reference\n\nMade by `{} --reference` from the settings and signatures themselves. A flag, state, function \
         or argument that is not here fails by name, or gives a warning where Salt takes any keyword.\n",
        program.name
    )
}

fn flags(program: &Program) -> String {
    let mut text = String::from("\n## Flags\n");
    for under_one_heading in program.flags().chunk_by(|first, second| first.heading == second.heading) {
        let heading = under_one_heading.first().map_or("", |declared| declared.heading);
        text += &format!("\n### {heading}\n\n| Flag | Saltfile key | |\n| --- | --- | --- |\n");
        text.extend(under_one_heading.iter().map(flag_row));
    }
    text
}

fn flag_row(declared: &Declared) -> String {
    let key = declared.setting.key;
    let (value_name, mut in_saltfile) = match declared.flag.takes {
        Takes::Nothing(word) => (String::new(), format!("`{key}: {word}`")),
        Takes::Text(name) | Takes::Typed(name) | Takes::Many(name) => {
            (format!(" {}", name.replace('|', "\\|")), format!("`{key}`"))
        }
    };
    if declared.heading == About::GROUP.title {
        in_saltfile.clear();
    }
    format!("| `{}{value_name}` | {in_saltfile} | {} |\n", declared.flag.names.join(", "), declared.help())
}

fn other_settings() -> String {
    let mut text =
        String::from("\n## Settings without a flag\n\nEach may stand in the master config or the Saltfile.\n");
    let mut heading = "";
    for group in settings::GROUPS {
        for setting in group.settings.iter().filter(|setting| setting.flags.is_empty()) {
            if heading != group.title {
                heading = group.title;
                text += &format!("\n### {heading}\n\n| Key | |\n| --- | --- |\n");
            }
            text += &format!("| `{}` | {} |\n", setting.key, setting.help().replace('|', "\\|"));
        }
    }
    text
}

fn of_brine_call() -> String {
    let mut text = String::from(
        "\n## Only for brine-call\n\nEach key may stand in the minion config, or under `salt-call` in the Saltfile.\n",
    );
    for groups in settings::CALL_GROUPS.chunk_by(|first, second| first.title == second.title) {
        let heading = groups.first().map_or("", |group| group.title);
        text += &format!("\n### {heading}\n\n| Flag | Key | |\n| --- | --- | --- |\n");
        for setting in groups.iter().flat_map(|group| group.settings) {
            text += &match setting.flags.first() {
                Some(flag) => flag_row(&Declared { heading, setting, flag }),
                None => format!("| | `{}` | {} |\n", setting.key, setting.help()),
            };
        }
    }
    text
}

fn lacking_settings() -> String {
    let mut text = format!(
        "\n## Salt's settings that brine lacks\n\nThese stop the command unless they are off or empty: `{}`.\
         \n\nThese give a warning unless they have Salt's default:\n\n| Keys | In brine |\n| --- | --- |\n",
        REFUSED.join("`, `")
    );
    for warned in WARNED {
        text += &format!("| `{}` | {} |\n", warned.keys.join("`, `"), warned.instead);
    }
    text
}

fn section(title: &str, signatures: &BTreeMap<String, &Signature>, only_reads: impl Fn(&str) -> bool) -> String {
    let mut text = format!("\n## {title}\n");
    let mut heading = "";
    for (name, signature) in signatures {
        let (module, function) = name.split_once('.').unwrap_or_default();
        // An alias is named in the entry of its function.
        if function != signature.name {
            continue;
        }
        if heading != module {
            heading = module;
            text += &format!("\n### {heading}\n\n");
        }
        text += &entry(name, signature, only_reads(name));
    }
    text
}

fn entry(name: &str, signature: &Signature, only_reads: bool) -> String {
    let doc = Vec::from_iter(signature.text().split_whitespace()).join(" ");
    let mut text = format!("- **{name}**`{signature}` {doc}");
    if only_reads {
        text += " Only reads.";
    }
    if !signature.aliases.is_empty() {
        text += &format!(" Also `{}`.", signature.aliases.join("`, `"));
    }
    if !signature.lacks.is_empty() {
        let lacking: Vec<_> = signature.lacks.iter().map(|(name, _)| *name).collect();
        text += &format!(" Lacks `{}`.", lacking.join("`, `"));
    }
    text + "\n"
}
