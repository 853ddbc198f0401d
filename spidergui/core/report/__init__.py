"""What a run achieved: its status, its receipt, its alarms and its completeness."""
