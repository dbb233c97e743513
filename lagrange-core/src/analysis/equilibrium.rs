//! The state at rest that is nearest to a start.

use crate::dynamics::{ACTIVE, Dynamics, largest};
use crate::roots::{Local, Nearest, nearest};
use crate::{Error, Result};
use lagrange_tape::Quantity;
use nalgebra::{DMatrix, DVector};

/// The accelerations at rest, and the held rows' gaps.
fn imbalance(dynamics: &mut Dynamics, point: &DVector<f64>) -> Local {
    let (n, active) = (point.len(), dynamics.rows(|mask| mask == ACTIVE));
    dynamics.frame[..n].copy_from_slice(point.as_slice());
    dynamics.refresh_inputs();
    dynamics.settle_kinks();
    let slopes = dynamics.sensitivity(0..n).unwrap_or_else(|_| DMatrix::from_element(n, n, f64::NAN));
    let (gaps, of_gaps) = (dynamics.gaps(), dynamics.jacobian(Quantity::Constraints, 0..n));
    let (accelerations, count) = (&dynamics.frame[dynamics.layout.unknowns()], n + active.len());
    let rounding = (1e-12 * slopes.rows(0, n).amax() * (1.0 + point.amax())).max(1e-100);
    Local {
        values: DVector::from_fn(count, |i, _| {
            if i >= n {
                gaps.gap(active[i - n])
            } else if slopes[0].is_nan() {
                f64::NAN
            } else {
                accelerations[i]
            }
        }),
        jacobian: DMatrix::from_fn(count, n, |i, j| if i < n { slopes[(i, j)] } else { of_gaps[(active[i - n], j)] }),
        tolerances: DVector::from_fn(count, |i, _| if i < n { rounding } else { 1e-12 * gaps.size(0, active[i - n]) }),
    }
}

pub fn find_equilibrium(dynamics: &mut Dynamics) -> Result<()> {
    let n = dynamics.layout.n;
    let start = DVector::from_column_slice(&dynamics.frame[..n]);
    dynamics.frame[n..2 * n].fill(0.0);
    let (masks, contacts) = (dynamics.masks().to_vec(), dynamics.one_sided());
    dynamics.hold(&[]);
    let pull =
        DVector::from_column_slice(&dynamics.accelerate()[..n]).try_normalize(0.0).unwrap_or_else(|| DVector::zeros(n));
    // A ball that is dropped comes to rest on the floor: so further tries hold every one-sided row, and then begin ever
    // further along the way that it falls.
    let shifts =
        [0.0].into_iter().chain((-12..3).map(|power| 10f64.powi(power) * (1.0 + start.amax())).filter(|_| n <= 12));
    for (shift, hold_all) in
        shifts.flat_map(|shift| [(shift, false), (shift, true)]).filter(|attempt| !attempt.1 || !contacts.is_empty())
    {
        let layout = dynamics.layout;
        dynamics.frame[..n].copy_from_slice(start.as_slice());
        dynamics.frame[layout.masks()].copy_from_slice(&masks);
        if hold_all {
            dynamics.hold(&contacts);
        }
        let (Nearest::One(root) | Nearest::Ambiguous(root, _)) =
            nearest(&mut |point| imbalance(dynamics, point), &(&start + shift * &pull))
        else {
            continue;
        };
        imbalance(dynamics, &root.map(|value| if value.abs() < 1e-13 * start.amax() { 0.0 } else { value }));
        let (gaps, multipliers) = (dynamics.gaps(), &dynamics.frame[layout.multipliers()]);
        let at_rest =
            dynamics.rows(|mask| mask == ACTIVE).iter().all(|&row| gaps.rate(row).abs() <= 1e-10 * gaps.size(1, row));
        if at_rest
            && contacts.iter().all(|&row| {
                gaps.gap(row) >= -1e-10 * gaps.size(0, row) && multipliers[row] >= -1e-10 * largest(multipliers)
            })
        {
            return Ok(());
        }
    }
    Err(Error::failed("no equilibrium was found near the start; for a steady motion, linearize there instead"))
}
