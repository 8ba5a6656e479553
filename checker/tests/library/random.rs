use std::collections::BTreeSet;

use checker::Random;

#[test]
fn the_stream_is_splitmix64() {
    let mut random = Random::new(1_234_567);
    let published = [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
    ];
    assert_eq!(published.map(|_| random.next_u64()), published);
}

/// Stored test data depends on these values. They follow from each method's documentation.
#[test]
fn every_method_is_pinned() {
    let mut random = Random::new(42);
    assert_eq!([(); 4].map(|()| random.range(-50..=50)), [-27, 13, -7, -45]);
    assert_eq!(
        [(); 4].map(|()| random.range(0..=1_u64 << 63)),
        [
            6792609088808213253,
            5545679290133000099,
            2185608355395893165,
            247114729376335589
        ]
    );
    assert_eq!(
        random.range(0..10_u128.pow(30)),
        419357700537858614389272710876
    );
    assert_eq!(
        [(); 4].map(|()| random.chance(0.5)),
        [true, true, true, true]
    );
    let mut items = [0, 1, 2, 3, 4, 5];
    random.shuffle(&mut items);
    assert_eq!(items, [4, 3, 5, 1, 2, 0]);
    assert_eq!(*random.pick(&items), 5);
}

#[test]
fn a_range_gives_the_same_values_in_every_type() {
    for seed in 0..100 {
        let expected = Random::new(seed).range(3..=100_u8);
        assert_eq!(Random::new(seed).range(3..101_usize), expected.into());
        assert_eq!(Random::new(seed).range(3..=100_i128), expected.into());
    }
}

#[test]
fn ranges_reach_the_ends_of_their_type() {
    let mut random = Random::new(1);
    let values: BTreeSet<i8> = (0..5000).map(|_| random.range(i8::MIN..=i8::MAX)).collect();
    assert_eq!(values.len(), 256);
    assert_eq!(random.range(i128::MIN..=i128::MIN), i128::MIN);
    assert_eq!(random.clone().range(0..=u64::MAX), random.next_u64());
    let high_half = random.clone().range(0..=u128::MAX) >> 64;
    assert_eq!(high_half, random.next_u64().into());
}

#[test]
fn a_huge_range_is_unbiased() {
    // A plain remainder would put half of the values in the lowest third.
    let (mut random, third) = (Random::new(2), 1_u64 << 62);
    let low = (0..9000).filter(|_| random.range(0..3 * third) < third);
    assert!((2800..3200).contains(&low.count()));
}

#[test]
#[should_panic(expected = "not empty")]
fn an_empty_range_is_refused() {
    Random::new(0).range(5..5);
}
