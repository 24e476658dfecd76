//! Lists of a fixed length.

use std::borrow::Cow;

use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};

/// A list of exactly `N` numbers. (Read as a plain array, a longer list would lose its tail in silence.)
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "Vec<T>", into = "Vec<T>")]
pub struct List<T: Copy, const N: usize>(pub [T; N]);
impl<T: Copy, const N: usize> TryFrom<Vec<T>> for List<T, N> {
    type Error = String;

    fn try_from(values: Vec<T>) -> Result<Self, String> {
        let count = values.len();
        values.try_into().map(Self).map_err(|_| format!("expected {N} numbers, found {count}"))
    }
}

impl<T: Copy, const N: usize> From<List<T, N>> for Vec<T> {
    fn from(list: List<T, N>) -> Self {
        list.0.to_vec()
    }
}

impl<T: Copy + JsonSchema, const N: usize> JsonSchema for List<T, N> {
    fn schema_name() -> Cow<'static, str> {
        format!("{N} of {}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "array", "items": generator.subschema_for::<T>(), "minItems": N, "maxItems": N })
    }
}
