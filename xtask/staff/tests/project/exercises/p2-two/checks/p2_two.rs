// Its cases are in exercises/stages/lib.rs.
