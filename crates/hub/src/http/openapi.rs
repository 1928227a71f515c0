//! Completes the API's description, which is made from its code.

use actix_web::http::StatusCode;
use serde_json::{Value, json};

pub fn complete(mut document: Value) -> Value {
    let schemas = document["components"]["schemas"].clone();
    merge_flattened(&mut document, &schemas);
    add_conventions(&mut document);
    document
}

/// Adds what all routes share: the token, the shape of an error, and the description that OpenAPI
/// demands of every response.
fn add_conventions(document: &mut Value) {
    document["components"]["securitySchemes"] =
        json!({"token": {"type": "http", "scheme": "bearer"}});
    document["security"] = json!([{"token": []}]);
    let refusal = json!({"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}});
    for operation in members(&mut document["paths"]).flat_map(members) {
        let responses = &mut operation["responses"];
        responses["default"] = json!({"description": "An error", "content": refusal});
        for (status, response) in responses.as_object_mut().into_iter().flatten() {
            if response["description"].is_null() {
                let status = status.parse::<StatusCode>().ok();
                let reason = status.and_then(|status| status.canonical_reason());
                response["description"] = reason.unwrap_or("A reply").into();
            }
        }
    }
}

fn members(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    object.as_object_mut().into_iter().flat_map(|object| object.values_mut())
}

/// Rewrites each `allOf`, which is how utoipa describes `#[serde(flatten)]`, as plain objects.
/// A part that refuses unknown fields would refuse those of the other parts, and client generators
/// cannot read a part that is a choice.
fn merge_flattened(value: &mut Value, schemas: &Value) {
    if value["allOf"].is_array() {
        let mut merged = match &*variants(value, schemas) {
            [only] => only.clone(),
            several => json!({"oneOf": several}),
        };
        if let Some(text) = value.get("description") {
            merged["description"] = text.clone();
        }
        *value = merged;
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| merge_flattened(item, schemas)),
        _ => members(value).for_each(|member| merge_flattened(member, schemas)),
    }
}

/// The plain objects of which a value of `schema` is one.
fn variants(schema: &Value, schemas: &Value) -> Vec<Value> {
    if let Some(name) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
        return variants(&schemas[name], schemas);
    }
    if let Some(choices) = schema["oneOf"].as_array() {
        return choices.iter().flat_map(|choice| variants(choice, schemas)).collect();
    }
    let Some(parts) = schema["allOf"].as_array() else { return vec![schema.clone()] };
    let empty = json!({"type": "object", "required": [], "properties": {}});
    parts.iter().fold(vec![empty], |wholes, part| {
        let choices = variants(part, schemas);
        let with_each = |whole| choices.iter().map(move |choice| with_fields(whole, choice));
        wholes.iter().flat_map(with_each).collect()
    })
}

fn with_fields(whole: &Value, part: &Value) -> Value {
    let mut merged = whole.clone();
    for (name, property) in part["properties"].as_object().into_iter().flatten() {
        merged["properties"][name] = property.clone();
    }
    let required = [whole, part].into_iter().filter_map(|schema| schema["required"].as_array());
    merged["required"] = required.flatten().cloned().collect();
    merged
}
