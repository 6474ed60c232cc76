// Generated from the shell's commands by src-tauri/src/typescript.rs.

export const defaults = {
  "activityRows": 50,
  "renewFor": "30d",
  "reportDays": 7,
  "spendingDays": 30
};
