//! A host's pillar as one call sees it: compiled when first read, with the call's overrides laid over it.

use std::sync::{Arc, OnceLock};

use brine_data::Dict;
use brine_wire::Result;
use parking_lot::Mutex;

use super::{NotRendered, Sources};

/// Compiles the pillar of one environment, or of all.
type Compile<'a> = &'a dyn Fn(Option<&str>) -> Result<Dict>;

#[derive(Clone, Default)]
pub struct View {
    pub env: Option<String>,
    overrides: Vec<Dict>,
    /// Shared with the views that differ only in their overrides.
    compiled: Arc<Mutex<Option<Result<Arc<Dict>>>>>,
    current: Arc<Mutex<Current>>,
}

/// With the overrides, and with what templates have changed in place.
#[derive(Clone, Default)]
struct Current {
    ordered: Option<Arc<Dict>>,
    /// Shared with forks, so that it is made once for all templates.
    plain: Arc<OnceLock<Arc<Dict>>>,
}

impl View {
    pub fn new(env: Option<String>) -> Self {
        Self { env, ..Self::default() }
    }

    /// For work that must not see the host's pillar, as it goes into making it.
    pub fn empty(env: Option<String>) -> Self {
        let view = Self::new(env);
        view.replace(Dict::new());
        view
    }

    /// The view of a call with `pillarenv=` and `pillar=`.
    pub fn with(&self, env: Option<String>, overrides: Option<Dict>) -> Self {
        let env = env.or_else(|| self.env.clone());
        if env == self.env && overrides.is_none() {
            return self.clone();
        }
        let compiled = if env == self.env { self.compiled.clone() } else { Arc::default() };
        let overrides = self.overrides.iter().cloned().chain(overrides).collect();
        Self { env, overrides, compiled, current: Arc::default() }
    }

    /// Without the overrides, and without what templates have changed.
    pub fn as_compiled(&self) -> Self {
        Self { env: self.env.clone(), compiled: self.compiled.clone(), ..Self::default() }
    }

    /// The same with its overrides, as if nothing had been compiled yet.
    pub fn uncompiled(&self) -> Self {
        Self { env: self.env.clone(), overrides: self.overrides.clone(), ..Self::default() }
    }

    /// A view whose changes this one does not see.
    pub fn fork(&self) -> Self {
        Self { current: Arc::new(Mutex::new(self.current.lock().clone())), ..self.clone() }
    }

    pub fn get(&self, sources: &Sources, compile: Compile<'_>) -> Result<Arc<Dict>, NotRendered> {
        if let Some(pillar) = &self.current.lock().ordered {
            return Ok(pillar.clone());
        }
        let compile = || compile(self.env.as_deref()).map(Arc::new);
        let compiled = self.compiled.lock().get_or_insert_with(compile).clone();
        let mut pillar = compiled.map_err(NotRendered)?;
        for overrides in &self.overrides {
            sources.merge(Arc::make_mut(&mut pillar), overrides.clone());
        }
        sources.note_secrets(&pillar);
        Ok(self.current.lock().ordered.insert(pillar).clone())
    }

    /// As it reaches a host in Salt: its keys are text, and YAML output sorts them.
    pub fn get_plain(&self, sources: &Sources, compile: Compile<'_>) -> Result<Arc<Dict>, NotRendered> {
        let plain = self.current.lock().plain.clone();
        let ordered = self.get(sources, compile)?;
        let make = || {
            let mut pillar = Dict::clone(&ordered);
            pillar.set_ordered(false);
            brine_data::json::make_keys_text(&mut pillar);
            Arc::new(pillar)
        };
        Ok(plain.get_or_init(make).clone())
    }

    pub fn replace(&self, pillar: Dict) {
        *self.current.lock() = Current { ordered: Some(Arc::new(pillar)), plain: Arc::default() };
    }

    /// Compiles it again when it is next read.
    pub fn refresh(&self) {
        *self.compiled.lock() = None;
        *self.current.lock() = Current::default();
    }
}
