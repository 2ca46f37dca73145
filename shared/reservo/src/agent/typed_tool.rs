//! A tool whose input and output are types of your own.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::key::canonical;
use super::{Context, Tool, ToolError, ToolSpec};

/// A tool made of a closure that takes a struct. An input that passes the schema and does not fit the
/// struct is [refused](ToolError::Business) with the reason, and never reaches the closure.
///
/// ```
/// use reservo::agent::{Context, Tool, ToolSpec, TypedTool};
/// use serde_json::json;
///
/// #[derive(serde::Deserialize)]
/// struct Stay {
///     nights: u32,
/// }
///
/// let schema = json!({"type": "object", "properties": {"nights": {"type": "integer"}}});
/// let spec = ToolSpec::new("price", "The price of a stay, in cents.", schema)?;
/// let price = TypedTool::new(spec, |stay: Stay, _context| Ok(u64::from(stay.nights) * 9000));
///
/// let context = Context::simulated();
/// assert_eq!(price.call(&json!({"nights": 2.0}), &context)?, 18000);
/// assert!(price.call(&json!({"nights": -2}), &context).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct TypedTool<F, I> {
    spec: ToolSpec,
    body: F,
    input: PhantomData<fn(I)>,
}

impl<F, I, O> TypedTool<F, I>
where
    F: Fn(I, &Context) -> Result<O, ToolError> + Send + Sync,
{
    /// A tool that answers each call with `body`. The spec's schema should describe `I`.
    pub fn new(spec: ToolSpec, body: F) -> Self {
        Self { spec, body, input: PhantomData }
    }
}

impl<F, I, O> Tool for TypedTool<F, I>
where
    F: Fn(I, &Context) -> Result<O, ToolError> + Send + Sync,
    I: DeserializeOwned,
    O: Serialize,
{
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn call(&self, input: &Value, context: &Context) -> Result<Value, ToolError> {
        let output = (self.body)(parse_input(input)?, context)?;
        serde_json::to_value(output)
            .map_err(|error| ToolError::OutcomeUnknown(format!("the output is not JSON: {error}")))
    }
}

/// A tool's input as a `T`, for a policy or a wrapper. As in a schema, `3.0` is a whole number.
pub fn parse_input<T: DeserializeOwned>(input: &Value) -> Result<T, ToolError> {
    serde_json::from_value(canonical(input)).map_err(|error| ToolError::Business(error.to_string()))
}
