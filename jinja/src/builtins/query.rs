//! `json_query`, which runs JMESPath.

use std::sync::LazyLock;

use brine_data::json;
use jpx_core::functions::Function;
use jpx_core::{Context, DEFAULT_RUNTIME, Runtime, SearchResult};
use serde_json::Value as Json;

use crate::fault::fault;
use crate::python::Table;

pub const FILTERS: Table = &[("json_query", |mut call| {
    let [data, expression] = call.bind(["data", "expr"])?;
    let data: Json = json::dump(&data.to_data()?, &json::Style::default()).parse().map_err(fault)?;
    let found = RUNTIME.compile(expression.str()?).and_then(|query| query.search(&data)).map_err(fault)?;
    Ok((&json::load(&found.to_string()).map_err(fault)?).into())
})];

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
        Ok(result.as_f64().filter(|_| is_whole).map_or(result, |number| (number as i64).into()))
    }
}
