"""What every app needs: errors, paging, pictures and storage."""
