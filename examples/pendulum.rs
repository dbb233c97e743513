//! A pendulum's period at growing amplitudes, from one ensemble.

use lagrangian::{System, Variation, lagrangian};

fn main() -> Result<(), lagrangian::Error> {
    let (l, g) = (1.0, 9.81);
    let pendulum = lagrangian! { T = l^2/2*dot(phi)^2, V = -g*l*cos(phi), stop bottom: phi = 0 };
    println!("{}", pendulum.equations());
    let amplitudes = [10.0, 45.0, 90.0, 170.0_f64];
    let starts = amplitudes.map(|degrees| Variation::new().with("phi", degrees.to_radians()));
    for (degrees, quarter) in amplitudes.iter().zip(pendulum.simulate().ensemble(&starts, 10.0)) {
        println!("{degrees:>3}°: {:.6} s", 4.0 * quarter?.last().time());
    }
    Ok(())
}
