//! What may be done for whom.

use serde_json::Value;

use crate::agent::{Context, Tool, ToolError, ToolSpec};

/// Lets a call through only if a policy allows it for the run's principal. A run that acts for
/// nobody may do nothing.
///
/// ```
/// use reservo::agent::{Context, Tool};
/// use reservo::permission::Permitted;
/// use reservo::rooms::{self, MemoryBookings};
/// use serde_json::json;
///
/// let tools = rooms::tools(MemoryBookings::shared()).wrap_all(|tool| {
///     Permitted::new(tool, |member, tool, input| match tool {
///         "list_rooms" | "get_quote" => Ok(()),
///         "book_room" if input["member"] == member => Ok(()),
///         _ => Err(format!("it is not for {member}")),
///     })
/// });
/// let order = json!({"room": "Focus", "tier": "pro", "hours": 3, "member": "Luis"});
/// let result = tools.get("book_room")?.call(&order, &Context::simulated().acting_for("Ana"));
/// assert_eq!(result.unwrap_err().to_string(), "the call was refused, and did not run: it is not for Ana");
/// # Ok::<(), reservo::agent::UnknownTool>(())
/// ```
pub struct Permitted<'a, T> {
    tool: T,
    policy: Box<Policy<'a>>,
}

type Policy<'a> = dyn Fn(&str, &str, &Value, &Context) -> Result<(), ToolError> + Send + Sync + 'a;

impl<'a, T: Tool> Permitted<'a, T> {
    /// `policy` is given the principal, the tool's name and the input. The model reads its reason
    /// for a refusal, so that should tell nothing of anybody else.
    pub fn new(
        tool: T,
        policy: impl Fn(&str, &str, &Value) -> Result<(), String> + Send + Sync + 'a,
    ) -> Self {
        Self::with_context(tool, move |principal, tool, input, _| {
            policy(principal, tool, input).map_err(ToolError::Denied)
        })
    }

    /// For a policy that looks something up, such as a price, and so needs the run's deadline. It
    /// refuses with [`ToolError::Denied`]. If the lookup fails, the call does not run either, so
    /// give a [transient](ToolError::transient) error.
    pub fn with_context(
        tool: T,
        policy: impl Fn(&str, &str, &Value, &Context) -> Result<(), ToolError> + Send + Sync + 'a,
    ) -> Self {
        Self { tool, policy: Box::new(policy) }
    }
}

impl<T: Tool> Tool for Permitted<'_, T> {
    fn spec(&self) -> &ToolSpec {
        self.tool.spec()
    }

    fn call(&self, input: &Value, context: &Context) -> Result<Value, ToolError> {
        let nobody = || ToolError::Denied("the run acts for nobody".to_owned());
        let principal = context.principal().ok_or_else(nobody)?;
        (self.policy)(principal, &self.spec().name, input, context)?;
        self.tool.call(input, context)
    }
}
