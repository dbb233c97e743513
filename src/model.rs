//! A system that is read at run time.

use lagrange_core::{Error, Instance, Program, Sealed, System, check_motion_claims};
use lagrange_sym::claims::{self, Report};
use lagrange_sym::compiling::SharedCompiler;
use lagrange_sym::syntax::{self, Syntax};
use lagrange_sym::{Diagnostic, Equations, Origin, Settings, Sources};
use std::path::Path;

/// A system that is read at run time, from a `.lag` file or a string.
///
/// ```
/// use lagrangian::{Model, System};
///
/// let hoop = Model::from_file("examples/models/hoop.lag")?;
/// assert_eq!(hoop.simulate().until(2.0)?.events()[0].name(), "hoop");
///
/// let spring: Model = "T = m/2*dot(x)^2, V = k/2*x^2".parse()?;
/// let spring = spring.with_values("m = 2, k = 8")?;
/// assert_eq!(spring.accelerations(0.0, &[1.0], &[0.0])?, [-4.0]);
/// # Ok::<(), lagrangian::Error>(())
/// ```
#[derive(Clone)]
pub struct Model {
    settings: Settings,
    /// How many of the compiler's sources are the model's own files; the settings' texts follow.
    files: usize,
    compiler: SharedCompiler,
    instance: Instance,
    jit: bool,
}

fn located(diagnostic: &Diagnostic, sources: &Sources) -> Error {
    let others = diagnostic.others.iter().map(|other| located(other, sources)).collect();
    let error = Error::input(&diagnostic.message).with_others(others);
    diagnostic.span.iter().fold(error, |error, &span| error.at(&sources.place(span)))
}

fn instantiate(compiler: &SharedCompiler, jit: bool) -> Instance {
    let program = Program::new(compiler.compiled(), Default::default(), jit);
    let model = &compiler.equations().mechanism;
    Instance::new(
        &program,
        &model.parameters().iter().map(|parameter| model.value(parameter).unwrap_or(f64::NAN)).collect::<Vec<_>>(),
    )
}

impl Model {
    /// Reads a `.lag` file, in UTF-8 or with a byte-order mark. What it includes is looked for beside it.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Model, Error> {
        Model::from_file_with(path.as_ref(), Settings::default())
    }

    #[doc(hidden)]
    pub fn from_file_with(path: &Path, settings: Settings) -> Result<Model, Error> {
        let text = std::fs::File::open(path).and_then(syntax::read_limited);
        let text = text.map_err(|cause| Error::input(format!("cannot read `{}`: {cause}", path.display())))?;
        Model::from_text(&path.to_string_lossy(), text, path.parent().unwrap_or(Path::new("")), settings)
    }

    #[doc(hidden)]
    pub fn from_text(name: &str, text: String, folder: &Path, settings: Settings) -> Result<Model, Error> {
        let mut sources = Sources::default();
        let syntax = syntax::read(&Origin { name, text: &text, folder }, &mut sources)
            .map_err(|error| located(&error, &sources))?;
        Model::build(syntax, sources, settings, cfg!(feature = "jit"))
    }

    fn build(syntax: Syntax, mut sources: Sources, settings: Settings, jit: bool) -> Result<Model, Error> {
        let files = sources.files.len();
        let equations =
            Equations::resolve(syntax, &settings, &mut sources).map_err(|error| located(&error, &sources))?;
        let compiler = SharedCompiler::new(equations, sources);
        Ok(Model { instance: instantiate(&compiler, jit), settings, files, compiler, jit })
    }

    fn changed(&self, change: impl FnOnce(&mut Settings)) -> Result<Model, Error> {
        let (mut settings, compiler) = (self.settings.clone(), &self.compiler);
        change(&mut settings);
        let (syntax, sources) = (
            compiler.equations().reading.syntax.clone(),
            Sources { files: compiler.sources().files[..self.files].into() },
        );
        Model::build(syntax, sources, settings, self.jit)
    }

    /// The model with other values of parameters or constants, or with expressions for inputs, as the option `--set`
    /// takes them: `"m = 2, N = 10, u = -20*theta"`.
    ///
    /// This derives the model again. For a parameter's value alone, [`Simulation::with`](crate::Simulation::with) is
    /// far quicker.
    pub fn with_values(&self, values: &str) -> Result<Model, Error> {
        self.changed(|settings| settings.set.push(values.into()))
    }

    /// The model with entries of its `initial` replaced, as the option `--at` takes them: `"t = 1, theta = 45°"`.
    pub fn with_start(&self, values: &str) -> Result<Model, Error> {
        self.changed(|settings| settings.at.push(values.into()))
    }

    /// The same model without machine code, which is the oracle that the JIT is tested against.
    #[doc(hidden)]
    pub fn interpreted(&self) -> Model {
        Model { instance: instantiate(&self.compiler, false), jit: false, ..self.clone() }
    }

    /// What looks like a slip in the model's text, each with its place.
    pub fn warnings(&self) -> Vec<String> {
        let compiler = &self.compiler;
        compiler
            .equations()
            .reading
            .warnings
            .iter()
            .map(|warning| located(warning, compiler.sources()).to_string())
            .collect()
    }

    /// The instance of changed equations, which keep this model's texts.
    pub(crate) fn instance_of(&self, equations: Equations) -> Instance {
        instantiate(&SharedCompiler::new(equations, self.compiler.sources().clone()), self.jit)
    }

    #[doc(hidden)]
    pub fn verdicts(&self) -> Report {
        let compiler = &self.compiler;
        let integrate = |equations: &Equations| {
            check_motion_claims(&instantiate(
                &SharedCompiler::new(equations.clone(), compiler.sources().clone()),
                self.jit,
            ))
        };
        claims::check(compiler.equations(), Some(&integrate))
    }

    #[doc(hidden)]
    pub fn compiler(&self) -> &SharedCompiler {
        &self.compiler
    }
}

/// Reads a model from its text. What it includes is looked for in the current directory.
impl std::str::FromStr for Model {
    type Err = Error;
    fn from_str(text: &str) -> Result<Model, Error> {
        Model::from_text("model", text.into(), Path::new(""), Settings::default())
    }
}

impl Sealed for Model {}

impl System for Model {
    fn instance(&self) -> Instance {
        self.instance.clone()
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Model").field(&self.compiler.sources().files[0].name).field(&self.instance).finish()
    }
}
