// For the command alone. Nothing here is promised.
export {};
