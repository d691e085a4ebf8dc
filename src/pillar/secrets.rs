//! What the `vault`, `sops` and `age` pillars share: paths that differ from host to host, and how their data joins.

use brine_data::merge::{self, Strategy};
use brine_data::{Dict, Value, dict, suggest};
use brine_wire::{CallError, Context, FromArg, Result};

use super::{Part, PillarContext};
use crate::secrets::Pattern;

/// The last is Salt's old name for `path`.
const KEYS: [&str; 5] = ["path", "nesting_key", "merge_strategy", "merge_lists", "conf"];

pub struct SecretPaths {
    patterns: Vec<Pattern>,
    nesting_key: Option<Value>,
    merge_strategy: Option<Strategy>,
    merge_lists: Option<bool>,
}

impl SecretPaths {
    /// An entry is a path, a list of paths, or a mapping with options. `path_in` finds the path in each text.
    pub fn bind(entry: &Value, path_in: fn(&str) -> Result<&str>) -> Result<Self> {
        let options = entry.as_dict().cloned().unwrap_or_else(|| dict! { "path" => entry });
        if let Some(key) = options.keys().map(Value::to_string).find(|key| !KEYS.contains(&key.as_str())) {
            let hint = suggest::hint(&key, KEYS);
            return Err(CallError::bad_argument(format_args!("there is no option '{key}'{hint}")));
        }
        let given = |key: &str| options.get(key).filter(|value| !value.is_none());

        let written =
            given("conf").or(given("path")).filter(|paths| paths.is_truthy()).context(|| "it needs a path")?;
        let paths = Vec::<String>::from_arg(written.clone()).context(|| "the path must be")?;
        let merge_strategy = given("merge_strategy").map(|name| name.to_string().parse()).transpose();
        Ok(Self {
            patterns: paths.iter().map(|text| Pattern::parse(path_in(text)?)).collect::<Result<_>>()?,
            nesting_key: given("nesting_key").filter(|key| key.is_truthy()).cloned(),
            merge_strategy: merge_strategy.map_err(CallError::bad_argument)?,
            merge_lists: given("merge_lists").map(Value::is_truthy),
        })
    }

    /// `read` gives the data at each of the host's paths, or `None` where there may be none.
    pub fn load(
        &self,
        context: &dyn PillarContext,
        read: impl Fn(&Pattern, &str) -> Result<Option<Dict>>,
    ) -> Result<Dict> {
        let settings = &context.sources().settings;
        let strategy = self.merge_strategy.unwrap_or(settings.pillar_source_merging_strategy.strategy);
        let merge_lists = self.merge_lists.unwrap_or(settings.pillar_merge_lists);
        let so_far = context.pillar()?;

        let mut merged = Dict::new();
        for pattern in &self.patterns {
            for path in pattern.expand(context.id(), &so_far)? {
                let data = read(pattern, &path)?;
                if let (Some(origins), Some(data)) = (context.origins(), &data) {
                    origins.add(Part { source: path.clone(), data: self.nested(data.clone()) });
                }
                match data {
                    Some(data) if merged.is_empty() => merged = data,
                    Some(data) => merge::merge(&mut merged, data, strategy, merge_lists),
                    None => tracing::info!("{}: there is no secret at {path}, so it adds no pillar", context.id()),
                }
            }
        }
        Ok(self.nested(merged))
    }

    fn nested(&self, data: Dict) -> Dict {
        match &self.nesting_key {
            Some(key) => dict! { key => data },
            None => data,
        }
    }
}
