//! A small LLM agent, and the instruments to run one in production.
