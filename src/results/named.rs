//! Values by name.

use std::sync::Arc;

/// Values by name, in the model's order. In JSON it is an object.
#[derive(Clone, Debug, PartialEq)]
pub struct Named<T = f64> {
    names: Arc<[String]>,
    values: Vec<T>,
}

impl Named {
    pub(crate) fn numbers(names: impl Into<Arc<[String]>>, values: &[f64]) -> Named {
        // Adding zero turns -0 into 0.
        Named { names: names.into(), values: values.iter().map(|value| value + 0.0).collect() }
    }
}

impl<T> Named<T> {
    /// The names, in order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The values, in the order of the names.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The value of this name.
    pub fn get(&self, name: &str) -> Option<&T> {
        self.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// Each name with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.names.iter().map(String::as_str).zip(&self.values)
    }
}

impl<T> FromIterator<(String, T)> for Named<T> {
    fn from_iter<I: IntoIterator<Item = (String, T)>>(entries: I) -> Self {
        let (names, values): (Vec<String>, Vec<T>) = entries.into_iter().unzip();
        Named { names: names.into(), values }
    }
}

#[cfg(feature = "serde")]
impl<T: serde::Serialize> serde::Serialize for Named<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}
