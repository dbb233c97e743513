//! Solvers as source code that does not depend on this crate.

use crate::model::located;
use crate::{Error, Model, System};
use lagrange_sym::codegen::{self, Generated, Language, Start, Target};

/// The settings of a generated solver, from [`Model::codegen`].
#[derive(Clone, Debug)]
#[must_use = "nothing is generated until `generate` is called"]
pub struct Codegen<'a> {
    model: &'a Model,
    target: Target,
}

impl Model {
    /// How many arithmetic operations and function calls one evaluation of the accelerations takes. It is `None` for a
    /// model with arbitrary functions, which cannot be evaluated.
    pub fn operations(&self) -> Option<usize> {
        self.compiler().operations()
    }

    /// Begins to generate a solver. `name` is the prefix of C's functions and the name of its header.
    ///
    /// A build script would write the result into `OUT_DIR`, for `mod spring { include!(…); }`:
    ///
    /// ```
    /// use lagrangian::{Language, Model};
    ///
    /// let model: Model = "params { m = 1, k = 4 }, T = m/2*dot(x)^2, V = k/2*x^2".parse()?;
    /// let solver = model.codegen(Language::Rust, "spring").single_precision().generate()?;
    /// assert!(solver.source.contains("pub fn step(t: f32"));
    /// # Ok::<(), lagrangian::Error>(())
    /// ```
    pub fn codegen(&self, language: Language, name: &str) -> Codegen<'_> {
        Codegen {
            model: self,
            target: Target {
                language,
                name: name.into(),
                header_file: format!("{name}.h"),
                single: false,
                no_std: false,
                only: Vec::new(),
            },
        }
    }
}

impl Codegen<'_> {
    /// Computes in `float` or `f32`. For C and Rust.
    pub fn single_precision(mut self) -> Self {
        self.target.single = true;
        self
    }

    /// Takes functions from the crate `libm`, not from the standard library. For Rust.
    pub fn no_std(mut self) -> Self {
        self.target.no_std = true;
        self
    }

    /// Generates only these functions, and those that they call.
    pub fn only(mut self, functions: &[impl AsRef<str>]) -> Self {
        self.target.only = functions.iter().map(|name| name.as_ref().trim().into()).collect();
        self
    }

    /// The file name under which C's source includes its header, in place of `NAME.h`.
    pub fn header_file(mut self, name: &str) -> Self {
        self.target.header_file = name.into();
        self
    }

    /// Generates the solver. The same model always gives the same text.
    pub fn generate(&self) -> Result<Generated, Error> {
        let layout = self.model.instance().description().layout();
        let start = self.model.simulate().initial_state().ok().map(|state| Start {
            state: state.frame()[layout.state()].into(),
            masks: state.frame()[layout.masks()].into(),
            needs_pivoting: state.needs_pivoting(),
        });
        let generated = codegen::generate(self.model.compiler(), &self.target, start.as_ref());
        generated.map_err(|diagnostic| located(&diagnostic, self.model.compiler().sources()))
    }
}
