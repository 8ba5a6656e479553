//! Tests of the library through its public API.

mod comparator_model;
mod comparators;
mod random;
mod reader;
mod sources;
mod tesla;
mod tesla_model;
mod tesla_visualizer;
