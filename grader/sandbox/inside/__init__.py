"""What runs on the far side of the wall: a nursery forks zygotes, and a zygote forks workers."""
