//! The report of `--profile`.

use std::collections::HashMap;
use std::time::Duration;

use crate::profile::{Parts, Phase, Profile, Spent};

const WHOLE: [(Phase, &str); 7] = [
    (Phase::Login, "login"),
    (Phase::Pillar, "pillar"),
    (Phase::Rendering, "rendering"),
    (Phase::Calls, "calls to the host"),
    (Phase::Mine, "the mine"),
    (Phase::States, "states"),
    (Phase::Other, "compiling, and the rest"),
];
const SLOWEST_STATES: usize = 10;

/// `command` is how long all of it took.
pub fn describe(mut profile: Profile, command: Duration) -> String {
    let mut text = format!("\nProfile, in milliseconds. The command took {:.1}.\n", milliseconds(command));
    let controller = profile.remove(&None);
    let hosts: Vec<&Parts> = profile.values().collect();
    let slowest = profile.iter().max_by_key(|(_, parts)| total(parts));
    if let Some((Some(id), parts)) = slowest {
        if hosts.len() > 1 {
            text += &section(&format!("the mean of {} hosts", hosts.len()), &hosts, true);
            text += &section(&format!("{id}, the slowest"), &[parts], false);
        } else {
            text += &section(id, &[parts], true);
        }
    }
    // It nearly always renders a roster, which is not worth a section.
    if let Some(parts) = controller.filter(|parts| total(parts) > command / 20) {
        text += &section("the controller", &[&parts], true);
    }
    text.trim_end().into()
}

fn section(title: &str, hosts: &[&Parts], has_details: bool) -> String {
    let mean = |time: Duration| milliseconds(time) / hosts.len() as f64;
    let row =
        |time: Duration, depth: usize, label: &str| format!("{:>9.1}  {}{label}\n", mean(time), "  ".repeat(depth));
    let details = |phase: Phase, most: usize| {
        let named = subjects(hosts, phase).into_iter().filter(|(subject, _)| has_details && !subject.is_empty());
        let rows = named.take(most).map(|(subject, spent)| match spent.count.div_ceil(hosts.len()) {
            1 => row(spent.time, 2, subject),
            count => row(spent.time, 2, &format!("{subject}, {count} times")),
        });
        rows.collect::<String>()
    };

    let whole = sum(hosts.iter().map(|parts| total(parts)));
    let mut text = format!("\n{}", row(whole, 0, title));
    for (phase, label) in WHOLE {
        let time = sum(subjects(hosts, phase).iter().map(|(_, spent)| spent.time));
        if !time.is_zero() {
            text += &row(time, 1, &format!("{label}, {:.0}%", 100.0 * time.div_duration_f64(whole)));
            text += &if phase == Phase::States {
                details(Phase::OneState, SLOWEST_STATES)
            } else {
                details(phase, usize::MAX)
            };
        }
    }
    let blocks = details(Phase::Block, usize::MAX);
    if !blocks.is_empty() {
        text += &format!("{:>9}    within those, blocks of {{% profile %}}\n{blocks}", "");
    }
    text
}

/// Of all the hosts together, the slowest first.
fn subjects<'a>(hosts: &[&'a Parts], wanted: Phase) -> Vec<(&'a str, Spent)> {
    let mut sums: HashMap<&str, Spent> = HashMap::new();
    for ((_, subject), spent) in hosts.iter().copied().flatten().filter(|((phase, _), _)| *phase == wanted) {
        let so_far = sums.entry(subject).or_default();
        *so_far = Spent { time: so_far.time.saturating_add(spent.time), count: so_far.count + spent.count };
    }
    let mut sums = Vec::from_iter(sums);
    sums.sort_by_key(|(subject, spent)| (std::cmp::Reverse(spent.time), *subject));
    sums
}

fn total(parts: &Parts) -> Duration {
    let counts = |phase: &Phase| WHOLE.iter().any(|(whole, _)| whole == phase);
    sum(parts.iter().filter(|((phase, _), _)| counts(phase)).map(|(_, spent)| spent.time))
}

fn sum(times: impl Iterator<Item = Duration>) -> Duration {
    times.fold(Duration::ZERO, Duration::saturating_add)
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}
