"""Mixed models: `lmer`, `glmer`, and what is particular to them."""
