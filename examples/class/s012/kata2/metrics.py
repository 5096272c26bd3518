def error_rate(predicted, actual):
    return (predicted != actual).mean()
