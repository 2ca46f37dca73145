//! Any server's schemas, checked by a full validator.

use std::panic::AssertUnwindSafe;

use jsonschema::{Retrieve, Uri, draft4, draft7, draft202012};
use reservo::agent::{Schema, Violation};
use reservo::mcp::{Listing, ListingError};
use reservo::text::clip;
use serde_json::{Value, json};

/// Reads the result of `tools/list`, or a pin, and leaves out only the tools that are not valid.
///
/// # Errors
///
/// If it is no listing, or has a name twice.
pub fn read_listing(result: &Value) -> Result<Listing, ListingError> {
    Listing::read_with(result, schema)
}

/// Stands for every schema that is elsewhere. Nothing is fetched, and the server checks that part.
struct Anything;

impl Retrieve for Anything {
    fn retrieve(&self, _: &Uri<String>) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        Ok(json!({}))
    }
}

fn schema(json: &Value) -> Result<Schema, String> {
    let options = || jsonschema::options().with_retriever(Anything).should_validate_formats(false);
    // Many servers write draft 7 and do not say so.
    let built = options().build(json).or_else(|error| {
        options().with_draft(jsonschema::Draft::Draft7).build(json).map_err(|_| error)
    });
    let is_valid = || {
        [draft202012::meta::is_valid, draft7::meta::is_valid, draft4::meta::is_valid]
            .iter()
            .any(|it| it(json))
    };
    let validator = match built {
        Ok(validator) => AssertUnwindSafe(validator),
        // A reference that leads nowhere, or a pattern in another dialect, is the server's to check.
        Err(_) if is_valid() => AssertUnwindSafe(
            options().build(&json!({"type": "object"})).map_err(|it| it.to_string())?,
        ),
        Err(error) => return Err(clip(&error.to_string(), 200)),
    };
    Ok(Schema::with_validator(json.clone(), move |input| {
        validator.validate(input).map_err(|error| {
            let path = error.instance_path().as_str().trim_start_matches('/').replace('/', ".");
            let field = if path.is_empty() { "input".to_owned() } else { path };
            Violation::Other {
                field,
                rule: format!("fit its schema: {}", clip(&error.to_string(), 400)),
            }
        })
    }))
}
