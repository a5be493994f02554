export default function (_pi: object): void {}
