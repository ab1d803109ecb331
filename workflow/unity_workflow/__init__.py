"""How work gets done: the ledger, YOLO, usage, memory, personas, and the LAWs about them."""
