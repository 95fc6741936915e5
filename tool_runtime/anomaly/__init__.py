"""The anomaly tool: perceive, plan, judge, reflect and remember, after PANDA."""
