package snapshot

const CheckedOutLife = checkedOutLife
