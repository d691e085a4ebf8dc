//! The entry point: one minijinja environment, shared by all renders.

use std::cell::Cell;
use std::sync::Arc;

use brine_data::Dict;
use minijinja::{AutoEscape, Environment};

use crate::replay::{Dialogue, Recordings};
use crate::runtime::{self, Run};
use crate::units::{BOM, Units};
use crate::{Error, Loader, Options, Printed, Salt, Source, limits, report};

thread_local! {
    static OPEN_RENDERS: Cell<usize> = const { Cell::new(0) };
}

/// Compiles each source once, and renders for many hosts at a time.
pub struct Renderer {
    environment: Environment<'static>,
    units: Arc<Units>,
    recordings: Recordings,
}

impl Renderer {
    pub fn new(options: &Options, loader: Arc<dyn Loader>) -> Self {
        let units = Arc::new(Units::new(options, loader));
        let mut environment = Environment::empty();
        environment.set_debug(false);
        environment.set_recursion_limit(limits::RECURSION);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        runtime::install(&mut environment, units.clone());
        Self { environment, units, recordings: Recordings::new() }
    }

    /// `variables` are those beyond `salt`, `grains`, `pillar` and `opts`, and win over them.
    pub fn render(&self, source: Source<'_>, variables: Dict, salt: Arc<dyn Salt>) -> Result<String, Error> {
        self.render_traced(source, variables, salt).map(|(output, _)| output)
    }

    /// Also gives where its values stand in the output.
    pub fn render_traced(
        &self,
        source: Source<'_>,
        variables: Dict,
        salt: Arc<dyn Salt>,
    ) -> Result<(String, Vec<Printed>), Error> {
        if OPEN_RENDERS.get() >= limits::RENDERS {
            return Err(Error(format!("{}: templates render one another without end", source.name)));
        }
        OPEN_RENDERS.set(OPEN_RENDERS.get() + 1);
        let rendered = with_stack(|| self.run(source, variables, salt));
        OPEN_RENDERS.set(OPEN_RENDERS.get() - 1);
        rendered
    }

    fn run(&self, source: Source<'_>, variables: Dict, salt: Arc<dyn Salt>) -> Result<(String, Vec<Printed>), Error> {
        let unit = self.units.top_level(source).map_err(|problem| Error(format!("{}: {problem}", source.name)))?;
        let dialogue = Dialogue::new(salt, self.units.clone(), unit);
        let run = |variables| Run::new(dialogue.clone(), variables).render(&self.environment);
        let rendered = self.recordings.replay_or_run(&dialogue, variables, run);
        let (mut output, mut printed) =
            rendered.map_err(|fault| Error(report::describe(&fault, source.name, &self.units)))?;

        // A managed file keeps its BOM, as in Salt; the readers of YAML and JSON pass over it.
        if source.text.starts_with(BOM) {
            output.insert(0, BOM);
            for Printed { range, .. } in &mut printed {
                *range = range.start + BOM.len_utf8()..range.end + BOM.len_utf8();
            }
        }
        // Jinja drops the final newline, and Salt puts it back.
        if source.text.ends_with('\n') {
            output.push('\n');
        }
        Ok((output, printed))
    }
}

/// The limits on nesting must hold on any thread, whatever its own stack.
fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(limits::STACK, limits::STACK, work)
}
