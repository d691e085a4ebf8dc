//! Before its first change, a run fetches what its remaining states may need of the controller. Any change may cut
//! the connection, and the state that would bring it back may need a file.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use brine_wire::{Answer, Blob, Chunk, Level, RequisiteKind, Result, StateRun};

use super::one_state::plan_out_of_turn;
use crate::controller::Holder;
use crate::host::files;
use crate::source::cache;
use crate::{Host, python, registry};

/// More than this is fetched for one state only if that has something to do. It may be an archive that is unpacked.
const MOST_ON_THE_OFF_CHANCE: u64 = 8 << 20;

/// `first` is the position of the state that is about to act. It fails only if the controller is lost.
pub fn gather(host: &Host, run: &Arc<StateRun>, first: usize) -> Result<()> {
    let may_act = |position: &usize| *position >= first || outlasts_its_turn(host, &run.chunks[*position]);
    let positions: BTreeSet<usize> = (0..run.chunks.len()).filter(may_act).collect();
    let remaining: Vec<&Chunk> = positions.iter().map(|position| &run.chunks[*position]).collect();
    let settings = host.controller().ask_ahead(registry::questions_ahead(&remaining));

    let mut holder = Holder::new(host);
    let mut wanted = Vec::new();
    let mut seen = HashSet::new();
    for (position, served) in served_by_state(host, &positions) {
        let Some(chunk) = run.chunks.get(position) else { continue };
        let name = PathBuf::from(chunk.name().to_string());
        let cached = chunk.args.get_str("source").and_then(|url| cache::place(host.controller(), url).ok());
        let mut lacking = Vec::new();
        for (relative, blob) in served {
            let destination = relative.map_or_else(|| name.clone(), |relative| name.join(relative));
            let places: Vec<&Path> =
                [Some(&destination), cached.as_ref()].into_iter().flatten().map(AsRef::as_ref).collect();
            if !seen.contains(&blob.digest) && !holder.take_from_host(&blob, &places) {
                lacking.push(blob);
            }
        }

        let is_large = lacking.iter().map(|blob| blob.size).sum::<u64>() > MOST_ON_THE_OFF_CHANCE;
        // The state in hand has one large file whole before it puts that in place.
        let is_spared =
            is_large && if position == first { lacking.len() == 1 } else { is_settled(host, run, position) };
        if !is_spared {
            wanted.extend(lacking.into_iter().filter(|blob| seen.insert(blob.digest)));
        }
    }
    if let Some(failure) = holder.fetch(&wanted)?.first() {
        host.log(Level::Warning, format!("some files are fetched only when their states run: {failure}"));
    }
    holder.finish();

    load_python(host, &remaining);
    settings()
}

/// A state that has had its turn acts again if it listens, and one that runs in parallel may still be at work.
fn outlasts_its_turn(host: &Host, chunk: &Chunk) -> bool {
    host.has_requisite(chunk, &[RequisiteKind::Listen]) || chunk.args.flag("parallel")
}

/// By position, the files that each state was told of, with their paths below its `name` where it serves a folder.
fn served_by_state(host: &Host, positions: &BTreeSet<usize>) -> BTreeMap<usize, Vec<(Option<PathBuf>, Blob)>> {
    let mut served: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for prefetched in host.controller().prefetched() {
        for position in prefetched.askers.iter().filter(|position| positions.contains(position)) {
            match &prefetched.answer {
                Answer::Blob(blob) => served.entry(*position).or_default().push((None, *blob)),
                Answer::Tree(tree) => {
                    let files =
                        tree.files.iter().map(|(relative, blob)| (Some(files::name_from_text(relative)), *blob));
                    served.entry(*position).or_default().extend(files);
                }
                _ => {}
            }
        }
    }
    served
}

/// Whether a state would do nothing as the host is now.
fn is_settled(host: &Host, run: &Arc<StateRun>, position: usize) -> bool {
    plan_out_of_turn(host, run, position).is_ok_and(|plan| plan.is_settled())
}

/// Python code comes from the controller too. A failure is for the state that needs it to report.
fn load_python(host: &Host, chunks: &[&Chunk]) {
    let mut modules = HashSet::new();
    for chunk in chunks {
        if python::states::is_claimed(host, chunk, &chunk.function) && modules.insert(&chunk.module) {
            let _ = python::states::find(host, chunk, &chunk.function);
        }
    }
}
