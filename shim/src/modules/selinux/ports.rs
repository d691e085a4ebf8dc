//! The types of network ports.

use brine_data::{Dict, dict};
use brine_macros::state;
use brine_wire::{CallError, Result, fail};
use linkme::distributed_slice;

use super::semanage;
use crate::host::process::Output;
use crate::journal::reversal::{REVERSALS, Reversal, Timing};
use crate::plan::shapes::{remark, step};
use crate::registry::module;
use crate::{Host, Plan, Probe, Report};

module!(State "selinux", undoable: port_policy_present, port_policy_absent);

#[distributed_slice(REVERSALS)]
static RULE: Reversal = Reversal { name: "selinux.port", plan: restore, follows: None };

/// One port, or a range.
pub struct Port {
    protocol: String,
    number: String,
}

/// A rule that `semanage` added.
#[derive(Clone, PartialEq)]
struct Local {
    sel_type: String,
    range: Option<String>,
}

impl Port {
    /// From a `name` such as `tcp/8080`, or else from the other two.
    pub fn new(name: &str, protocol: Option<&str>, port: Option<&str>) -> Result<Self> {
        let is_valid = |(protocol, number): &(&str, &str)| {
            let is_number = |text: &str| text.parse::<u16>().is_ok_and(|number| number.to_string() == text);
            matches!(*protocol, "tcp" | "udp" | "sctp" | "dccp") && number.splitn(2, '-').all(is_number)
        };
        match name.split_once('/').filter(is_valid).or(protocol.zip(port).filter(is_valid)) {
            Some((protocol, number)) => Ok(Self { protocol: protocol.into(), number: number.into() }),
            None => Err(CallError::bad_argument(format_args!(
                "'{name}' is no port such as tcp/8080 or udp/5000-5010, and protocol and port give none"
            ))),
        }
    }

    fn name(&self) -> String {
        format!("{}/{}", self.protocol, self.number)
    }

    /// Salt's description of each type that lists it. A local rule does not hide that of the policy.
    fn listings(&self, probe: &Probe) -> Result<Vec<Dict>> {
        let said = probe.inspect(&semanage("port", "--list", &[]))?.checked()?.text();
        let listing = |line: &str| {
            let [sel_type, protocol, ref ports @ ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
                return None;
            };
            let is_meant = protocol == self.protocol && ports.iter().any(|port| port.trim_matches(',') == self.number);
            is_meant.then(|| dict! { "sel_type" => sel_type, "protocol" => protocol, "port" => ports.join(" ") })
        };
        Ok(said.lines().filter_map(listing).collect())
    }

    fn local(&self, probe: &Probe) -> Result<Option<Local>> {
        // Each line is a command, such as `port -a -t http_port_t -r 's0' -p tcp 8080`.
        let said = probe.inspect(&semanage("port", "--extract", &[]))?.checked()?.text();
        let ending = format!(" -p {} {}", self.protocol, self.number);
        let Some(line) = said.lines().find(|line| line.ends_with(&ending)) else { return Ok(None) };
        let option = |name| Some(line.split(' ').skip_while(|word| *word != name).nth(1)?.trim_matches('\'').into());
        Ok(option("-t").map(|sel_type| Local { sel_type, range: option("-r") }))
    }

    /// The listing that counts.
    pub fn listing(&self, probe: &Probe) -> Result<Option<Dict>> {
        let mut listings = self.listings(probe)?;
        if listings.len() > 1
            && let Some(local) = self.local(probe)?
        {
            listings.retain(|listing| has_type(listing, Some(&local.sel_type)));
        }
        Ok(listings.into_iter().next())
    }

    pub fn change(&self, host: &Host, action: &str, sel_type: Option<&str>, range: Option<&str>) -> Result<Output> {
        let options = [("proto", Some(self.protocol.as_str())), ("type", sel_type), ("range", range)];
        host.run(&semanage("port", action, &options).arg(&self.number))
    }

    /// Replaces the local rule `old`. `is_defined` says whether any rule, local or not, has the port.
    fn set(&self, host: &Host, old: Option<Local>, new: Option<Local>, is_defined: bool) -> Result<()> {
        let (sel_type, range) = old.map(|old| (old.sel_type, old.range)).unzip();
        let details = dict! { "name" => self.name(), "sel_type" => sel_type, "range" => range.flatten() };
        host.offer(RULE.offer(format!("the SELinux type of {}", self.name()), Timing::InOrder, details))?;
        let output = match new {
            Some(Local { sel_type, range }) => {
                self.change(host, if is_defined { "--modify" } else { "--add" }, Some(&sel_type), range.as_deref())
            }
            None => self.change(host, "--delete", None, None),
        };
        output?.checked().map(drop)
    }
}

pub fn has_type(listing: &Dict, sel_type: Option<&str>) -> bool {
    sel_type.is_none() || listing.get_str("sel_type") == sel_type
}

fn restore(probe: &Probe, details: &Dict) -> Result<Plan> {
    let port = Port::new(details.get_str("name").unwrap_or_default(), None, None)?;
    let range = details.get_str("range").map(String::from);
    let old = details.get_str("sel_type").map(|sel_type| Local { sel_type: sel_type.into(), range });
    let now = port.local(probe)?;
    if now == old {
        return Ok(Plan::settled(""));
    }
    let changes = dict! { "old" => now.as_ref().map(|now| &now.sel_type), "new" => details.get_str("sel_type") };
    let forecast = Report::new(format!("The type of {} is set to be changed back", port.name()), changes.clone());
    Ok(step(forecast, Report::new("", changes), move |host| {
        let is_defined = now.is_some() || !port.listings(host)?.is_empty();
        port.set(host, now, old, is_defined)
    }))
}

fn already(condition: &str, name: &str, given: [Option<&str>; 3]) -> Plan {
    let [sel_type, protocol, port] = given.map(|part| part.unwrap_or("None"));
    Plan::settled(format!(
        "SELinux policy for \"{name}\" already {condition} with specified sel_type \"{sel_type}\", \
         protocol \"{protocol}\" and port \"{port}\"."
    ))
}

fn changed(port: Port, listing: Option<Dict>, old: Option<Local>, new: Option<Local>) -> Plan {
    let outcome = new.as_ref().map_or("be removed".into(), |new| format!("become {}", new.sel_type));
    Plan::pending(remark(format!("SELinux policy for {} is set to {outcome}", port.name())), move |host, report| {
        port.set(host, old, new, listing.is_some())?;
        report.change("old", listing);
        report.change("new", port.listing(host)?);
        Ok(())
    })
}

/// Give a port this type. `name` is such as `tcp/8080` or `udp/5000-5010`; otherwise `protocol` and `port` count.
#[state]
fn port_policy_present(
    probe: &Probe,
    name: String,
    sel_type: String,
    protocol: Option<String>,
    port: Option<String>,
    sel_range: Option<String>,
) -> Result<Plan> {
    let settled = already("present", &name, [Some(&sel_type), protocol.as_deref(), port.as_deref()]);
    let port = Port::new(&name, protocol.as_deref(), port.as_deref())?;
    let listing = port.listing(probe)?;
    let is_typed = listing.as_ref().is_some_and(|listing| has_type(listing, Some(&sel_type)));
    if is_typed && sel_range.is_none() {
        return Ok(settled);
    }
    let old = if listing.is_some() { port.local(probe)? } else { None };
    // The range of the policy's own rules is not shown, nor by an old semanage that of any.
    if is_typed && old.as_ref().is_some_and(|old| old.range.is_none() || old.range == sel_range) {
        return Ok(settled);
    }
    Ok(changed(port, listing, old, Some(Local { sel_type, range: sel_range })))
}

/// Remove the rule for a port, if it has this type.
#[state]
fn port_policy_absent(
    probe: &Probe,
    name: String,
    sel_type: Option<String>,
    protocol: Option<String>,
    port: Option<String>,
) -> Result<Plan> {
    let settled = already("absent", &name, [sel_type.as_deref(), protocol.as_deref(), port.as_deref()]);
    let port = Port::new(&name, protocol.as_deref(), port.as_deref())?;
    let listing = port.listing(probe)?.filter(|listing| has_type(listing, sel_type.as_deref()));
    if listing.is_none() {
        return Ok(settled);
    }
    let Some(old) = port.local(probe)? else {
        fail!(
            "the rule for {} is the policy's own, and can only be overridden; to remove an override, give its sel_type",
            port.name()
        );
    };
    Ok(changed(port, listing, Some(old), None))
}
