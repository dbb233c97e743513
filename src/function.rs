//! The language's functions of numbers.

use lagrange_sym::builtin;

macro_rules! functions {
    ($($variant:ident: $doc:literal,)*) => {
        /// One of the language's functions of numbers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
        #[non_exhaustive]
        pub enum Function {
            $(#[doc = $doc] $variant,)*
        }

        impl Function {
            pub(crate) fn builtin(self) -> builtin::Function {
                match self {
                    $(Function::$variant => builtin::Function::$variant,)*
                }
            }

            pub(crate) fn of_builtin(function: builtin::Function) -> Option<Function> {
                match function {
                    $(builtin::Function::$variant => Some(Function::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

functions! {
    Sin: "The sine.",
    Cos: "The cosine.",
    Tan: "The tangent.",
    Cot: "The cotangent.",
    Sec: "The secant.",
    Csc: "The cosecant.",
    Asin: "The inverse sine.",
    Acos: "The inverse cosine.",
    Atan: "The inverse tangent.",
    Atan2: "The angle of a point, from its y and then its x.",
    Sinh: "The hyperbolic sine.",
    Cosh: "The hyperbolic cosine.",
    Tanh: "The hyperbolic tangent.",
    Coth: "The hyperbolic cotangent.",
    Sech: "The hyperbolic secant.",
    Csch: "The hyperbolic cosecant.",
    Asinh: "The inverse hyperbolic sine.",
    Acosh: "The inverse hyperbolic cosine.",
    Atanh: "The inverse hyperbolic tangent.",
    Exp: "The exponential function.",
    Ln: "The natural logarithm.",
    Sqrt: "The square root.",
    Abs: "The absolute value.",
    Sign: "−1, 0 or 1.",
    Floor: "The greatest whole number that is not greater.",
    Min: "The least of two or more arguments.",
    Max: "The greatest of two or more arguments.",
}

impl Function {
    /// By any spelling that the language has for it, such as `arctan` or `log`.
    pub fn named(name: &str) -> Option<Function> {
        builtin::Function::named(name).and_then(Function::of_builtin)
    }

    /// The spelling that is printed, such as `atan` or `ln`.
    pub fn name(self) -> &'static str {
        self.builtin().name()
    }
}
