mod prices;

pub struct Desk;

impl stages::Desk for Desk {
    fn price(stage: &str) -> u32 {
        crate::prices::of(stage)
    }
}
