//! An agent's tools, by name.

use std::sync::Arc;

use super::{Tool, ToolSpec};

/// The tools that an agent offers its model. A clone shares them, with their state.
#[derive(Clone, Default)]
pub struct Toolbox {
    tools: Vec<Arc<dyn Tool>>,
}

/// A name that no tool has.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("there is no tool named {name:?}; the tools are: {}", known.join(", "))]
pub struct UnknownTool {
    /// The name that was asked for.
    pub name: String,
    /// The names that exist.
    pub known: Vec<String>,
}

impl Toolbox {
    /// A toolbox with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a tool, in the place of any that has its name.
    pub fn with(mut self, tool: impl Tool + 'static) -> Self {
        match self.position(&tool.spec().name) {
            Ok(index) => self.tools[index] = Arc::new(tool),
            Err(_) => self.tools.push(Arc::new(tool)),
        }
        self
    }

    /// Replaces the tool called `name` with what `replacement` makes of it: a wrapper around it,
    /// or another tool altogether. The agent does not notice.
    ///
    /// ```
    /// use reservo::agent::{FnTool, Tool, ToolError};
    /// use reservo::rooms::{self, MemoryBookings};
    ///
    /// let tools = rooms::tools(MemoryBookings::shared()).replace("book_room", |real| {
    ///     FnTool::new(real.spec().clone(), |_, _| Err(ToolError::transient("down")))
    /// })?;
    /// assert_eq!(tools.specs().len(), 4);
    /// # Ok::<(), reservo::agent::UnknownTool>(())
    /// ```
    pub fn replace<T: Tool + 'static>(
        mut self,
        name: &str,
        replacement: impl FnOnce(Arc<dyn Tool>) -> T,
    ) -> Result<Self, UnknownTool> {
        let index = self.position(name)?;
        self.tools[index] = Arc::new(replacement(self.tools[index].clone()));
        Ok(self)
    }

    /// Puts every tool in a wrapper of its own.
    pub fn wrap_all<T: Tool + 'static>(self, mut wrap: impl FnMut(Arc<dyn Tool>) -> T) -> Self {
        let wrapped = self.tools.into_iter().map(|tool| Arc::new(wrap(tool)) as _);
        Self { tools: wrapped.collect() }
    }

    /// The tool called `name`.
    pub fn get(&self, name: &str) -> Result<&Arc<dyn Tool>, UnknownTool> {
        Ok(&self.tools[self.position(name)?])
    }

    /// Every tool's spec, in the order in which they were added.
    pub fn specs(&self) -> Vec<&ToolSpec> {
        self.tools.iter().map(|tool| tool.spec()).collect()
    }

    fn position(&self, name: &str) -> Result<usize, UnknownTool> {
        let found = self.tools.iter().position(|tool| tool.spec().name == name);
        found.ok_or_else(|| UnknownTool {
            name: name.to_owned(),
            known: self.tools.iter().map(|tool| tool.spec().name.clone()).collect(),
        })
    }
}
