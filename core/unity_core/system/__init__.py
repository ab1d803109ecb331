"""What Unity needs of the machine: the user's folders, locks, and whatever differs between platforms."""
