//! A compiled model with the fastest code that there is for each of its tapes.

use crate::kernel::Routine;
use crate::{Error, Lanes, Result};
use lagrange_tape::{Compiled, Description, Layout, Quantity};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// Takes the frame and the setup's outputs, and writes the outputs. Unsafe only through its target features.
pub type NativeFn<T> = unsafe fn(&[T], &[T], &mut [T]);

/// A tape's body as the macro compiled it.
#[derive(Clone, Copy, Default)]
pub struct Native {
    pub scalar: Option<NativeFn<f64>>,
    pub lanes: Option<NativeFn<Lanes>>,
}

pub struct Program {
    pub(crate) compiled: Compiled,
    pub(crate) layout: Layout,
    /// For the accelerations and the projection.
    natives: [Native; 2],
    routines: [OnceLock<Arc<Routine>>; Quantity::ALL.len()],
    /// Taylor coefficients, by order.
    series: Mutex<BTreeMap<usize, Option<Arc<Routine>>>>,
    pub(crate) jit: bool,
}

impl Program {
    /// `jit` allows machine code, where the build and the machine allow it too.
    pub fn new(compiled: Compiled, natives: [Native; 2], jit: bool) -> Arc<Program> {
        let layout = compiled.description.layout();
        Arc::new(Program { compiled, layout, natives, routines: Default::default(), series: Mutex::default(), jit })
    }

    pub(crate) fn routine(&self, quantity: Quantity) -> &Arc<Routine> {
        use Quantity::*;
        self.routines[quantity as usize].get_or_init(|| {
            let native = [Accelerations, Projection].iter().position(|&hot| hot == quantity).map(|k| self.natives[k]);
            let each_step = matches!(quantity, Accelerations | Projection | Watched | Momenta | Energy | Power);
            Arc::new(Routine::new(
                self.compiled.tape(quantity).clone(),
                native.unwrap_or_default(),
                self.jit && each_step,
            ))
        })
    }

    /// `None` where the series would be too long.
    pub(crate) fn series(&self, order: usize) -> Option<Arc<Routine>> {
        let build = || {
            let tape = crate::methods::series(self.compiled.tape(Quantity::Accelerations), self.layout, order)?;
            Some(Arc::new(Routine::new(Arc::new(tape), Native::default(), self.jit)))
        };
        self.series.lock().unwrap_or_else(PoisonError::into_inner).entry(order).or_insert_with(build).clone()
    }
}

/// What `lagrangian!` gives as an expression: a [`System`](crate::System) with the values that it captured.
#[derive(Clone)]
pub struct Instance {
    pub(crate) program: Arc<Program>,
    /// One without a value is not a number.
    pub(crate) parameters: Arc<[f64]>,
}

impl Instance {
    #[doc(hidden)]
    pub fn new(program: &Arc<Program>, parameters: &[f64]) -> Instance {
        Instance { program: program.clone(), parameters: parameters.into() }
    }

    #[doc(hidden)]
    pub fn description(&self) -> &Description {
        &self.program.compiled.description
    }

    /// Refuses what cannot be evaluated.
    pub(crate) fn check(&self) -> Result<()> {
        let description = self.description();
        if let Some(function) = description.functions.first() {
            return Err(Error::input(format!(
                "`{function}` is an arbitrary function, so this model can be derived and checked, but not run"
            )));
        }
        let lacking = description.parameters.iter().zip(&*self.parameters).filter(|entry| !entry.1.is_finite());
        match &lacking.map(|entry| entry.0.as_str()).collect::<Vec<_>>()[..] {
            [] => Ok(()),
            [name] => Err(Error::input(format!("the parameter `{name}` needs a finite value, such as `{name} = 1`"))),
            names => Err(Error::input(format!(
                "the parameters `{}` need finite values, as in `params {{ {} = 1, … }}`",
                names.join("`, `"),
                names[0]
            ))),
        }
    }
}

impl std::fmt::Debug for Instance {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut system = f.debug_struct("System");
        self.description()
            .parameters
            .iter()
            .zip(&*self.parameters)
            .fold(&mut system, |system, (name, value)| system.field(name, value))
            .finish()
    }
}
