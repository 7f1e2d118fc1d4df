use crate::common::*;
use dvs::*;
use crate::mixture::*;
#[test]
fn probe() {
    let len: usize = std::env::var("LEN").unwrap().parse().unwrap();
    let n = 400_000;
    println!("exact {:.1}", 1e3*distance(&exact_draws(n)));
    for process in [Process::Score(VP, Prediction::Noise), Process::Score(VE, Prediction::Score), Process::Bridge(BROWNIAN), Process::Bridge(OU)] {
        for k in [25, 50, 100] {
            let e = [Control::Grid{rho:1.0}, Control::Grid{rho:2.0}, Control::Dvs(Dvs::default())].map(|control| {
                let o = Options{control, length: Some(Length::Evaluations(k)), ..both(process)};
                let mut g = Graphs::<f64>::vectors(n/len, len, 0.0).with_prior(&o);
                g.run(&o, exact(process)).unwrap();
                1e3*distance(&g.x)
            });
            print!("{e:.1?} {:.2} | ", e[2]/e[0].min(e[1]));
        }
        println!();
    }
}
