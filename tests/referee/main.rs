//! What ptxe accepts: held against ptxas, against real projects' forms, and against its manual.

mod agreement;
mod candidates;
mod coverage;
mod judges;
mod real_forms;
