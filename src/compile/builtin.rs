//! The names of the operators and functions that the machine has of its own. Any other name, and any
//! use of these that the machine does not know, goes to Rhai's library.

macro_rules! builtins {
    ($($group:ident: $($variant:ident = $name:literal)*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Builtin {
            $($($variant,)*)*
            /// One of Rhai's functions.
            Other,
        }

        impl Builtin {
            const ALL: &[Self] = &[$($(Self::$variant,)*)*];

            pub fn named(name: &str) -> Self {
                match name {
                    $($($name => Self::$variant,)*)*
                    _ => Self::Other,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => $name,)*)*
                    Self::Other => "",
                }
            }

            #[inline]
            pub fn group(self) -> Group {
                match self {
                    $($(Self::$variant)|* => Group::$group,)*
                    Self::Other => Group::Rhai,
                }
            }
        }
    };
}

/// Which part of the machine has a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Arithmetic,
    Comparison,
    Collections,
    Callbacks,
    Text,
    Dice,
    Cards,
    Tables,
    Sheets,
    Talk,
    Rhai,
}

// A name with a space in it is the compiler's own, since no script can call it.
builtins! {
    Arithmetic: Add = "+" Subtract = "-" Multiply = "*" Divide = "/" Remainder = "%" AddTo = "+=" Not = "!"
        Min = "min" Max = "max" Abs = "abs" Clamp = "clamp" DivideDown = "divide_down" DivideUp = "divide_up"
        DivideNearest = "divide_nearest" Range = ".." InclusiveRange = "..=" Steps = "range" Flip = "flip"
        Prefix = "dice count";
    Comparison: Equal = "==" Unequal = "!=" Less = "<" AtMost = "<=" Greater = ">" AtLeast = ">="
        Matches = "switch case" CheckAlike = "check alike";
    Collections: Len = "len" IsEmpty = "is_empty" Push = "push" Pop = "pop" Insert = "insert" Remove = "remove"
        Pad = "pad" Get = "get" Extract = "extract" Contains = "contains" IndexOf = "index_of" Dedup = "dedup"
        Sum = "sum";
    Callbacks: Map = "map" Filter = "filter" ForEach = "for_each" Find = "find" FindMap = "find_map" Some = "some"
        All = "all" Reduce = "reduce" ReduceRev = "reduce_rev" Zip = "zip" Sort = "sort" SortBy = "sort_by"
        Order = "order" OrderBy = "order_by" Drain = "drain" Retain = "retain" Function = "Fn" Name = "name";
    Text: Template = "text template" ToString = "to_string" ToDebug = "to_debug" TypeOf = "type_of" Append = "append"
        Signed = "signed" Counted = "counted" Join = "join" Listed = "listed" Words = "words"
        ToUpper = "to_upper" ToLower = "to_lower" SubString = "sub_string";
    Dice: Roll = "roll" Pool = "pool" SumWithin = "sum_within" Count = "count" CountWithin = "count_within"
        Nth = "nth" Faces = "faces" Only = "only" Without = "without" Reroll = "reroll" Highest = "highest"
        Lowest = "lowest" DropHighest = "drop_highest" DropLowest = "drop_lowest" RerollHighest = "reroll_highest"
        RerollLowest = "reroll_lowest" Named = "named" Mark = "mark";
    Cards: Draw = "draw" Left = "left" Shuffle = "shuffle" IsAny = "is_any" Rank = "card rank" Suit = "card suit";
    Tables: Table = "table" Draws = "draws" Lookup = "lookup" Pick = "pick";
    Sheets: Entries = "entries" Entry = "entry" Sheets = "sheets" Sheet = "sheet" Party = "the party" Has = "has"
        Conceal = "conceal" Checkpoint = "checkpoint" TakeBack = "take_back" Given = "given";
    Talk: Say = "say" Print = "print" Debug = "debug" Refuse = "refuse" Ask = "ask" Throw = "script throw";
}

/// Whether a built-in function of this name may change its first argument.
pub fn changes_receiver(name: &str) -> bool {
    matches!(
        name,
        "+=" | "append"
            | "chop"
            | "clear"
            | "crop"
            | "dedup"
            | "drain"
            | "fill_with"
            | "for_each"
            | "insert"
            | "make_lower"
            | "make_upper"
            | "mixin"
            | "pad"
            | "pop"
            | "push"
            | "remove"
            | "replace"
            | "retain"
            | "reverse"
            | "set"
            | "shift"
            | "sort"
            | "sort_by"
            | "sort_desc"
            | "splice"
            | "split"
            | "trim"
            | "truncate"
    )
}

impl Builtin {
    /// Whether it is Spellwright's own, and not also one of Rhai's.
    fn is_primitive(self) -> bool {
        use Builtin::*;
        matches!(self.group(), Group::Dice | Group::Cards | Group::Tables | Group::Sheets | Group::Talk)
            || matches!(self, Clamp | DivideDown | DivideUp | DivideNearest | Flip | Sum)
            || matches!(self, Signed | Counted | Join | Listed | Words)
    }

    /// The functions of the manual's scripting page.
    pub fn primitives() -> impl Iterator<Item = &'static str> {
        Self::ALL
            .iter()
            .filter(|builtin| builtin.is_primitive())
            .map(|builtin| builtin.name())
            .filter(|name| !name.contains(' '))
    }

    /// The numbers of values that a primitive takes, counting the one before its dot.
    pub fn takes(self) -> Option<std::ops::RangeInclusive<usize>> {
        use Builtin::*;
        Option::Some(match self {
            _ if !self.is_primitive() => return None,
            Checkpoint | TakeBack | Party => 0..=0,
            Print | Debug => 0..=1,
            Roll | Pool | Table | Pick | Highest | Lowest => 1..=2,
            Faces | Draw | Left | Shuffle | Entries | Sheets | Sheet | Given | Say | Refuse | Flip | Sum | Signed
            | Listed | Words | Rank | Suit | Throw => 1..=1,
            SumWithin | Clamp => 3..=3,
            CountWithin | Ask => 4..=4,
            _ => 2..=2,
        })
    }

    /// Whether no function of a game may have its name, whatever that function takes.
    pub fn keeps_its_name(self) -> bool {
        use Builtin::*;
        let is_only_a_method = matches!(self.group(), Group::Dice | Group::Cards) || self == Has;
        self.is_primitive()
            && (!is_only_a_method || matches!(self, Roll | Pool | Count | Nth | Faces | Highest | Lowest))
    }

    /// Whether the result depends on a sheet.
    pub fn reads_state(self) -> bool {
        self.group() == Group::Sheets || self == Self::Function
    }
}
