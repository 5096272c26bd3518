"""What an author does with a course: prove it sound, add to it, and hand it out."""
