//! The `locale` states and functions, with `locale-gen` or `localedef`, and `localectl` or the file that it writes.

mod functions;
mod states;

use brine_wire::{CallError, Result, fail};

use crate::host::config_files::set_line;
use crate::host::process::Command;
use crate::host::{kernel, values};
use crate::{Host, Probe};

/// The locales that `locale-gen` builds. It has the others as comments.
const GENERATED: &str = "/etc/locale.gen";
const SUPPORTED: &str = "/usr/share/i18n/SUPPORTED";

/// As `locale -a` spells it: `en_GB.UTF-8 UTF-8` gives `en_GB.utf8`.
fn normalized(locale: &str) -> String {
    let name = locale.split_whitespace().next().unwrap_or_default();
    match name.split_once('.') {
        Some((language, codeset)) => format!("{language}.{}", codeset.to_lowercase().replace('-', "")),
        None => name.into(),
    }
}

fn available(probe: &Probe) -> Result<Vec<String>> {
    Ok(probe.inspect(&Command::new("locale").arg("-a"))?.checked()?.text().lines().map(String::from).collect())
}

fn is_available(probe: &Probe, locale: &str) -> Result<bool> {
    Ok(available(probe)?.iter().any(|known| normalized(known) == normalized(locale)))
}

fn generate(host: &Host, locale: &str) -> Result<()> {
    values::filled_line("the locale", locale)?;
    if kernel::exists(GENERATED) {
        let supported = kernel::read(SUPPORTED);
        let Some(entry) = supported.lines().find(|line| normalized(line) == normalized(locale)) else {
            fail!("{SUPPORTED} does not list the locale {locale}");
        };
        // The examples at the top of the file are indented further than its entries.
        set_line(host, GENERATED, entry, |line| {
            line.trim_start_matches('#').split_whitespace().eq(entry.split_whitespace()) && !line.starts_with("#  ")
        })?;
        host.run(&Command::new("locale-gen"))?.checked()?;
    } else {
        let (name, charmap) = locale.split_once(' ').unwrap_or((locale, ""));
        let (source, codeset) = name.split_once('.').unwrap_or((name, "UTF-8"));
        let charmap = if charmap.is_empty() { codeset } else { charmap };
        host.run(&Command::new("localedef").args(["-i", source, "-f", charmap, "--", name]))?.checked()?;
    }
    if !is_available(host, locale)? {
        fail!("the locale {locale} is still missing");
    }
    Ok(())
}

fn config(probe: &Probe) -> &'static str {
    if probe.grain("os_family") == "Debian" { "/etc/default/locale" } else { "/etc/locale.conf" }
}

fn default(probe: &Probe) -> String {
    let mut settings = kernel::assignments(kernel::read(config(probe)).trim_start_matches('\u{feff}'));
    settings.remove("LANG").or(settings.remove("export LANG")).unwrap_or_default()
}

fn set_default(host: &Host, locale: &str) -> Result<()> {
    if locale.is_empty() || !locale.chars().all(|c| c.is_ascii_alphanumeric() || "_.-@".contains(c)) {
        return Err(CallError::bad_argument(format_args!(
            "'{locale}' is not the name of a locale, such as en_GB.UTF-8"
        )));
    }
    // Debian from 13 on, and Ubuntu, forbid localectl to write.
    let release = host.grain("osmajorrelease").parse::<u32>().unwrap_or(u32::MAX);
    if kernel::booted_with_systemd() && (host.grain("os_family") != "Debian" || release < 13) {
        host.run(&Command::new("localectl").args(["set-locale", &format!("LANG={locale}")]))?.checked()?;
    }
    if default(host) != locale {
        set_line(host, config(host), &format!("LANG=\"{locale}\""), |line| line.starts_with("LANG="))?;
    }
    Ok(())
}
