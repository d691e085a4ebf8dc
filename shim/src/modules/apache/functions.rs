//! The `apache` functions.

use std::time::Duration;

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{Args, CallError, Context, Result, Returned, fail};

use super::directives::render;
use super::switches::{CONF, Kind, MODULE, SITE, Switch};
use crate::host::files::{Access, UserPath};
use crate::host::kernel;
use crate::host::process::Command;
use crate::modules::webutil;
use crate::registry::module;
use crate::source::http::{curl, curl_option};
use crate::{Host, Probe};

module!(Function "apache", needs_grains: version, fullversion, modules, servermods, directives, vhosts, signal, useradd,
    userdel, server_status, config, check_mod_enabled, a2enmod, a2dismod, check_site_enabled, a2ensite, a2dissite,
    check_conf_enabled, a2enconf, a2disconf);

fn control_program(probe: &Probe) -> &'static str {
    if probe.which("apache2ctl").is_some() { "apache2ctl" } else { "apachectl" }
}

fn ask(probe: &Probe, option: &str) -> Result<String> {
    Ok(probe.inspect(&Command::new(control_program(probe)).arg(option))?.checked()?.text())
}

/// The server's version, such as `Apache/2.4.62 (Debian)`.
#[function(reads_only)]
fn version(probe: &Probe) -> Result<String> {
    let said = ask(probe, "-v")?;
    kernel::fields(&said).next().map(|(_, version)| version.into()).context(|| "Apache names no version")
}

/// The server's version and how it was built.
#[function(reads_only)]
fn fullversion(probe: &Probe) -> Result<Dict> {
    let said = ask(probe, "-V")?;
    let defined: Vec<_> = said.lines().filter_map(|line| line.trim_start().strip_prefix("-D ")).collect();
    let mut facts = dict! { "compiled_with" => defined };
    for (key, value) in said.lines().filter_map(|line| line.split_once(": ")) {
        facts.insert(key.trim().to_lowercase().replace(' ', "_"), value.trim());
    }
    Ok(facts)
}

/// The `static` and the `shared` modules that the configuration loads.
#[function(reads_only)]
fn modules(probe: &Probe) -> Result<Dict> {
    let said = ask(probe, "-M")?;
    let marked = |mark| said.lines().filter_map(|line| line.trim().strip_suffix(mark)).collect::<Vec<_>>();
    Ok(dict! { "static" => marked(" (static)"), "shared" => marked(" (shared)") })
}

/// The modules that are compiled into the server.
#[function(reads_only)]
fn servermods(probe: &Probe) -> Result<Vec<String>> {
    Ok(ask(probe, "-l")?.lines().filter(|line| line.ends_with(".c")).map(|line| line.trim().into()).collect())
}

/// Map each directive that the server knows to its description.
#[function(reads_only)]
fn directives(probe: &Probe) -> Result<Dict> {
    let said = ask(probe, "-L")?.replace("\n\t", "\t");
    let entries = said.lines().filter(|line| !line.is_empty()).map(|line| line.split_once('\t').unwrap_or((line, "")));
    Ok(entries.map(|(name, description)| (name, description.replace('\t', "\n"))).collect())
}

/// The virtual hosts of each address that has several.
#[function(reads_only)]
fn vhosts(probe: &Probe) -> Result<Dict> {
    let said = ask(probe, "-S")?;
    let mut addresses: Vec<(&str, Dict)> = Vec::new();
    for line in said.lines() {
        let conf = line.split_once('(').map(|(_, place)| place.trim_end_matches(')'));
        match (&line.split_whitespace().collect::<Vec<_>>()[..], addresses.last_mut()) {
            ([address, "is", "a", "NameVirtualHost"], _) => addresses.push((address, Dict::new())),
            (["default", "server", name, ..], Some((_, hosts))) => {
                hosts.insert("default", dict! { "vhost" => *name, "conf" => conf });
            }
            (["port", port, "namevhost", name, ..], Some((_, hosts))) => {
                hosts.insert(*name, dict! { "vhost" => *name, "conf" => conf, "port" => *port });
            }
            _ => {}
        }
    }
    Ok(addresses.into_iter().collect())
}

/// Run `apachectl` with start, stop, restart, graceful, graceful-stop, configtest, status or fullstatus.
#[function]
fn signal(host: &Host, signal: String) -> Result<Returned> {
    let arguments = match signal.as_str() {
        "configtest" | "status" | "fullstatus" => vec![signal.as_str()],
        "start" | "stop" | "restart" | "graceful" | "graceful-stop" => vec!["-k", &signal],
        _ => return Err(CallError::bad_argument(format_args!("apachectl has no signal '{signal}'"))),
    };
    let program = control_program(host);
    let output = host.run(&Command::new(program).args(&arguments))?;
    let said = [output.error_text(), output.text()].into_iter().find(|text| !text.is_empty());
    let said = match said {
        Some(said) => said.trim().into(),
        None if output.success() => format!("Command: \"{program} {}\" completed successfully!", arguments.join(" ")),
        None => fail!("{program} exited with status {}", output.status),
    };
    Ok(Returned::with_retcode(said, output.status))
}

/// As `webutil.useradd`.
#[function]
fn useradd(host: &Host, pwfile: UserPath, user: String, password: String, #[default("")] opts: String) -> Result<Dict> {
    webutil::functions::useradd(host, pwfile, user, password, opts, None)
}

/// As `webutil.userdel`.
#[function]
fn userdel(host: &Host, pwfile: UserPath, user: String) -> Result<Value> {
    webutil::functions::userdel(host, pwfile, user, None, false)
}

/// The figures of mod_status. The setting `apache.server-status:PROFILE` may give `url`, `user`, `pass` and `timeout`.
#[function]
fn server_status(host: &Host, #[default("default")] profile: String) -> Result<Dict> {
    let settings = host.call("config.get", Args::positional([format!("apache.server-status:{profile}")]))?.value;
    let url = settings.get("url").map_or("http://localhost/server-status".into(), Value::to_string);
    let login = match (settings.get("user"), settings.get("pass")) {
        (Some(user), Some(password)) => curl_option("user", &format!("{user}:{password}")) + "anyauth\n",
        _ => String::new(),
    };
    let seconds = settings.get("timeout").and_then(Value::as_f64).unwrap_or(5.0);
    let request = curl(&format!("{url}?auto"), &login, true).arg("--fail");
    let page = host.inspect(&Command { timeout: Duration::try_from_secs_f64(seconds).ok(), ..request })?.checked()?;

    let mut status = Dict::new();
    for (key, text) in kernel::fields(&page.text()) {
        let value = if key == "Scoreboard" {
            let counts = "_SRWKDCLGI.".chars().map(|mark| (mark.to_string(), text.matches(mark).count()));
            counts.collect::<Dict>().into()
        } else if let Ok(number) = text.parse::<i64>() {
            number.into()
        } else {
            text.parse::<f64>().map_or(Value::from(text), Value::from)
        };
        status.insert(key, value);
    }
    if !status.contains_key("Scoreboard") {
        fail!("the page is not that of mod_status; check the url in apache.server-status:{profile}");
    }
    Ok(status)
}

/// Return the text that `apache.configfile` would write, and with `edit`, write it to the file `name`.
#[function]
fn config(host: &Host, name: UserPath, config: Value, #[default(true)] edit: bool) -> Result<String> {
    let text = render(&config)?;
    if edit {
        host.write_file(&name.0, format!("# This file is managed by Salt.\n{text}"), Access::KEEP)?;
    }
    Ok(text)
}

fn set(host: &Host, kind: &'static Kind, name: &str, on: bool) -> Result<Returned> {
    let switch = Switch::new(host, kind, name, on)?;
    let is_unknown = switch.missing_file().is_some() && (on || switch.is_set(host)?);
    if !is_unknown {
        switch.set(host)?;
    }
    let (verb, title) = (if on { "Enable" } else { "Disable" }, kind.title);
    let outcome = if is_unknown { "Not found".into() } else { verb.to_lowercase() + "d" };
    let status = format!("{title} {name} {outcome}");
    let result = dict! { "Name" => format!("Apache2 {verb} {title}"), title => name, "Status" => status };
    Ok(Returned::with_retcode(result, is_unknown.into()))
}

/// Whether a module is enabled.
#[function(reads_only)]
fn check_mod_enabled(probe: &Probe, r#mod: String) -> Result<bool> {
    Switch::new(probe, &MODULE, &r#mod, true)?.is_set(probe)
}

/// Enable a module.
#[function]
fn a2enmod(host: &Host, r#mod: String) -> Result<Returned> {
    set(host, &MODULE, &r#mod, true)
}

/// Disable a module.
#[function]
fn a2dismod(host: &Host, r#mod: String) -> Result<Returned> {
    set(host, &MODULE, &r#mod, false)
}

/// Whether a site is enabled.
#[function(reads_only)]
fn check_site_enabled(probe: &Probe, site: String) -> Result<bool> {
    Switch::new(probe, &SITE, &site, true)?.is_set(probe)
}

/// Enable a site.
#[function]
fn a2ensite(host: &Host, site: String) -> Result<Returned> {
    set(host, &SITE, &site, true)
}

/// Disable a site.
#[function]
fn a2dissite(host: &Host, site: String) -> Result<Returned> {
    set(host, &SITE, &site, false)
}

/// Whether a file of `conf-available` is enabled.
#[function(reads_only)]
fn check_conf_enabled(probe: &Probe, conf: String) -> Result<bool> {
    Switch::new(probe, &CONF, &conf, true)?.is_set(probe)
}

/// Enable a file of `conf-available`.
#[function]
fn a2enconf(host: &Host, conf: String) -> Result<Returned> {
    set(host, &CONF, &conf, true)
}

/// Disable a file of `conf-available`.
#[function]
fn a2disconf(host: &Host, conf: String) -> Result<Returned> {
    set(host, &CONF, &conf, false)
}
