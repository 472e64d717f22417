export async function render({ reload }) {
  return [];
}
