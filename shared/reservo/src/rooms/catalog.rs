//! What can be booked, and at what price.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A room.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Room {
    /// The small one.
    Focus,
    /// The middle one.
    Studio,
    /// The large one.
    Boardroom,
}

impl Room {
    /// Every room, cheapest first.
    pub const ALL: [Self; 3] = [Self::Focus, Self::Studio, Self::Boardroom];

    /// The price of an hour at the basic tier.
    pub fn rate_cents(self) -> u64 {
        match self {
            Self::Focus => 2500,
            Self::Studio => 4000,
            Self::Boardroom => 8000,
        }
    }
}

/// A member's plan.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    /// The full rate.
    Basic,
    /// 20% off.
    Pro,
}

impl Tier {
    /// Both tiers.
    pub const ALL: [Self; 2] = [Self::Basic, Self::Pro];
}

display_as_serialized!(Room, Tier);

/// A part of an order that makes no sense.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidOrder {
    /// See [`Hours`].
    #[error("'hours' debe ser un número entero de 1 a 24")]
    Hours,
    /// See [`Member`].
    #[error("'member' no puede estar en blanco: indica para quién es la reserva")]
    BlankMember,
}

/// A whole number of hours, from 1 to 24.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Hours(u8);

impl Hours {
    /// The longest booking.
    pub const MAX: u8 = 24;

    /// This many hours.
    pub fn new(hours: u8) -> Result<Self, InvalidOrder> {
        (1..=Self::MAX).contains(&hours).then_some(Self(hours)).ok_or(InvalidOrder::Hours)
    }

    /// The number.
    pub fn get(self) -> u8 {
        self.0
    }
}

/// JSON has one kind of number, and a model may write 3 as `3.0`.
impl TryFrom<f64> for Hours {
    type Error = InvalidOrder;

    fn try_from(hours: f64) -> Result<Self, InvalidOrder> {
        // The cast saturates, so a huge number stays out of range.
        if hours.fract() == 0.0 { Self::new(hours as u8) } else { Err(InvalidOrder::Hours) }
    }
}

impl fmt::Display for Hours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A customer's name, which is never blank.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Member(String);

impl Member {
    /// The name, without the space around it.
    pub fn new(name: &str) -> Result<Self, InvalidOrder> {
        match name.trim() {
            "" => Err(InvalidOrder::BlankMember),
            name => Ok(Self(name.to_owned())),
        }
    }

    /// The name.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Member {
    type Error = InvalidOrder;

    fn try_from(name: String) -> Result<Self, InvalidOrder> {
        Self::new(&name)
    }
}

impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A room at a tier for some hours: the input of `get_quote`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slot {
    /// Which room.
    pub room: Room,
    /// At which tier.
    pub tier: Tier,
    /// For how long.
    pub hours: Hours,
}

impl Slot {
    /// Its price. Every rate divides by five, so the discount needs no rounding.
    ///
    /// ```
    /// use reservo::rooms::{Hours, Room, Slot, Tier};
    ///
    /// let slot = Slot { room: Room::Focus, tier: Tier::Pro, hours: Hours::new(3)? };
    /// assert_eq!(slot.price_cents(), 6000);
    /// # Ok::<(), reservo::rooms::InvalidOrder>(())
    /// ```
    pub fn price_cents(self) -> u64 {
        let full = self.room.rate_cents() * u64::from(self.hours.get());
        match self.tier {
            Tier::Basic => full,
            Tier::Pro => full * 80 / 100,
        }
    }
}

/// As customers write it: `Focus pro 3h`.
impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{} {} {}h", self.room, self.tier, self.hours))
    }
}

/// A slot for someone: the input of `book_room`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Order {
    /// What.
    #[serde(flatten)]
    pub slot: Slot,
    /// For whom.
    pub member: Member,
}

impl Order {
    /// An order, if its hours and its member make sense.
    pub fn new(room: Room, tier: Tier, hours: u8, member: &str) -> Result<Self, InvalidOrder> {
        let slot = Slot { room, tier, hours: Hours::new(hours)? };
        Ok(Self { slot, member: Member::new(member)? })
    }
}

/// As customers write it: `Focus pro 3h para Ana`.
impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{} para {}", self.slot, self.member))
    }
}
