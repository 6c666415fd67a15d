//! Holds the diagram, the names and the solver to truth tables.

use proptest::prelude::*;

use crate::*;

fn inputs(logic: &Logic, count: usize) -> Vec<(Atom, Cond)> {
    (0..count).map(|_| logic.atom(Prior::Input { default: false, cost: 2 })).collect()
}

fn truth(formula: &Formula, setting: &Setting) -> bool {
    match formula {
        Formula::Literal(atom, value) => setting.changes.contains(&(*atom, true)) == *value,
        Formula::All(parts) => parts.iter().all(|part| truth(part, setting)),
        Formula::Any(parts) => parts.iter().any(|part| truth(part, setting)),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
    #[test]
    fn operations_agree_with_truth_tables(steps in prop::collection::vec(any::<(u8, u8, bool)>(), 1..30)) {
        let logic = Logic::default();
        let atoms = inputs(&logic, 6);
        let column = |bit| (0..64u64).fold(0u64, |table, row| table | (row >> bit & 1) << row);
        let mut pool: Vec<_> = atoms.iter().enumerate().map(|(bit, atom)| (atom.1, column(bit))).collect();
        for (left, right, negate) in steps {
            let ((f, x), (g, y)) = (pool[left as usize % pool.len()], pool[right as usize % pool.len()]);
            prop_assert_eq!(logic.disjoint(f, g), x & y == 0);
            prop_assert_eq!(logic.and(logic.given(f, g), g), logic.and(f, g));
            pool.push(if negate { (!logic.and(f, g), !(x & y)) } else { (logic.and(f, !g), x & !y) });
        }
        let (f, table) = pool[pool.len() - 1];
        let formula = logic.formula(f).unwrap();
        for row in 0..64 {
            let changes = (0..6).filter(|bit| row >> bit & 1 == 1).map(|bit| (atoms[bit].0, true)).collect();
            let setting = Setting { changes, cost: 0 };
            prop_assert_eq!(logic.holds(f, &setting), table >> row & 1 == 1);
            prop_assert_eq!(truth(&formula, &setting), table >> row & 1 == 1);
        }
        let nearest = (0..64u32).filter(|row| table >> row & 1 == 1).map(|row| 2 * row.count_ones()).min();
        prop_assert_eq!(Solver::default().solve(&logic, f).setting().map(|setting| setting.cost), nearest);
    }
}

#[test]
fn a_condition_past_the_budget_keeps_its_meaning() {
    let logic = Logic::default();
    let atoms = inputs(&logic, 40);
    // In this order of atoms, the exact diagram has a million nodes.
    let some_pair = logic.any((0..20).map(|i| logic.and(atoms[i].1, atoms[i + 20].1)));
    assert!(logic.node_count() < 10_000);
    let solver = Solver::default();
    let only_the_fourth = logic.all((0..20).filter(|&i| i != 3).map(|i| !atoms[i].1));
    let goal = logic.and(some_pair, only_the_fourth);
    let setting = solver.solve(&logic, goal).setting().unwrap();
    assert_eq!(setting.changes, [(atoms[3].0, true), (atoms[23].0, true)]);
    assert_eq!(solver.solve(&logic, logic.and(goal, !atoms[23].1)), Outcome::Impossible);
}

#[test]
fn rejected_settings_are_avoided_unless_all_are() {
    let logic = Logic::default();
    let [(a, is_a), (b, is_b)] = inputs(&logic, 2)[..] else { unreachable!() };
    let (solver, ignored) = Solver::new(&logic, vec![logic.and(is_a, !is_b), Cond::TRUE]);
    assert_eq!(ignored, [1]);
    assert_eq!(solver.solve(&logic, is_a).setting().unwrap().changes, [(a, true), (b, true)]);
}

#[test]
fn no_goal_rests_on_an_unknown() {
    let logic = Logic::default();
    let (input, unknown) = (inputs(&logic, 1)[0].1, logic.atom(Prior::Unknown).1);
    let solve = |goal| Solver::default().solve(&logic, goal);
    assert_eq!(solve(logic.and(input, unknown)), Outcome::Impossible);
    assert_eq!(solve(logic.or(input, unknown)).setting().unwrap().cost, 2);
}
