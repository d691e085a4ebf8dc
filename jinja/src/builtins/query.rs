//! `json_query`, which runs JMESPath.

use std::sync::LazyLock;

use brine_data::json;
use jpx_core::functions::Function;
use jpx_core::{Context, DEFAULT_RUNTIME, Runtime, SearchResult};
use serde_json::Value as Json;

use crate::fault::{Result, fault};
use crate::python::Table;
use crate::runtime::Call;

pub const FILTERS: Table = &[("json_query", json_query)];

fn json_query(mut call: Call<'_, '_, '_>) -> Result {
    let [data, expression] = call.bind(["data", "expr"])?;
    let data: Json = json::dump(&data.to_data()?, &json::Style::default()).parse().map_err(fault)?;
    let query = RUNTIME.compile(expression.str()?).map_err(fault)?;
    let found = query.search(&data).map_err(fault)?;
    Ok((&json::load(&found.to_string()).map_err(fault)?).into())
}

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let mut runtime = Runtime::strict();
    runtime.register_builtin_functions();
    for name in ["abs", "ceil", "floor", "sum"] {
        runtime.register_function(name, Box::new(KeepsIntegers(name)));
    }
    runtime
});

/// A standard function that gives an integer where Python does: 3, not 3.0.
struct KeepsIntegers(&'static str);

impl Function for KeepsIntegers {
    fn evaluate(&self, args: &[Json], context: &mut Context<'_>) -> SearchResult {
        let Some(standard) = DEFAULT_RUNTIME.get_function(self.0) else { return Ok(Json::Null) };
        let result = standard.evaluate(args, context)?;
        let numbers = args.first().and_then(Json::as_array).map_or(args, Vec::as_slice);
        let is_whole = matches!(self.0, "ceil" | "floor") || !numbers.iter().any(Json::is_f64);
        match result.as_f64() {
            Some(number) if is_whole => Ok((number as i64).into()),
            _ => Ok(result),
        }
    }
}
