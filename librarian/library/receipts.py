"""A released import path."""

from librarian.services.purge.receipts import ReceiptCheck as ReceiptCheck
